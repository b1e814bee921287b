"""Trains a recipe on a dataset, and stores the result as a run.

`hatekeras.fit` (api/fit.py) calls into this package. Read it in this order:

1. planning.py: `make_plan` loads the data and finds the encoder. With `--from`, adapting.py does.
2. trainer.py: `trained_run` builds the model, and trains it once for each fold.
3. loop.py: `run_training_loop` runs the epochs, with validation, early stopping and checkpoints.
4. step.py: `TrainStep` computes one batch's gradients and applies them.
5. storing.py: `store_run` evaluates the model and writes the run.

The batches and the loss come from an `Objective`, in objectives.py. A recipe with the solver
`liblinear`, such as `ngrams`, is fitted by liblinear.py in place of steps 3 and 4.
"""
