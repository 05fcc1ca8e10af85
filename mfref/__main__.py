from mfref.cli import run

run()
