"""Says why a candidate differs from the reference."""
