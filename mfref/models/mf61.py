"""MF 6.1, whose loaded radius has a closed form."""

from mfref.models.mf import radii, six

MF61 = six.version("mf61", "MF 6.1", radii.EXPLICIT_RADIUS)
