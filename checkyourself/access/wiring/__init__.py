"""Parts of an app that do not meet: a request and its route, a page and its data."""
