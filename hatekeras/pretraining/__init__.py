"""Pre-trains encoders and word vectors on unlabelled text, by MITRE's methods (SemEval-2019).

Each method has a module with a `learn_*` function, which `job.run_job` runs.
"""
