"""BERT, and the models that share its architecture: DistilBERT, RoBERTa and XLM-R."""
