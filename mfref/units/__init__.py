"""The unit gate: `text` for what people type, `gate` for pint quantities."""
