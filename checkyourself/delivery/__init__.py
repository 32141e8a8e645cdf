"""How the project is built, shipped and hosted: workflows, containers and infrastructure."""
