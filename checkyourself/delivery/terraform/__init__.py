"""Terraform: HCL evaluated as far as the repository allows, and what its resources expose."""
