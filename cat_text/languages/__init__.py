"""What each language needs, as one `Language` record a file. `registry.py` lists them and finds one by its tag."""
