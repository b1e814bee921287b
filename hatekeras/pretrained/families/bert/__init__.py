"""BERT, and the models that have its blocks under other names: DistilBERT, RoBERTa and XLM-R."""
