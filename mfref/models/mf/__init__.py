"""What MF 5.2, 6.1 and 6.2 share: one module for each force, moment or switch."""
