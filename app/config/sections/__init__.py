"""One schema section per component. Defaults and their explanations live here and nowhere else."""
