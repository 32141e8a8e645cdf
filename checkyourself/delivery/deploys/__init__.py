"""The commands that a deploy runs, from hosts, images and workflows down through scripts."""
