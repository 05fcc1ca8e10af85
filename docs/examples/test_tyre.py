from pathlib import Path

import mfref

test_tyre = mfref.suite(mfref.CFunction(Path(__file__).with_name("tyre.c"), "tyre_forces"), "bakker1987")
