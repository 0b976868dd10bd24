"""Views in, files out. Import the module you need: `urls` and `documents` do not load Jinja."""
