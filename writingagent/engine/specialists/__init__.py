"""The concerns that join the engine through its hooks. `roster.py` lists them."""
