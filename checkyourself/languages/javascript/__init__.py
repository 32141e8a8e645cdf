"""JavaScript and TypeScript, with JSX and single-file components."""
