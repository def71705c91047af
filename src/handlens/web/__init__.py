"""The app and its JSON API: parse, call the library, show."""
