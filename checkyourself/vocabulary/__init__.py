"""What names suggest. A name may grade a finding, but never hides an effect, a guard or a file."""
