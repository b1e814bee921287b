"""Scores a backlog of comments: spark-submit score_parquet.py MODEL INPUT OUTPUT"""

import argparse

from pyspark.sql import SparkSession

from hatekeras.spark import add_scores

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("model", help="An export on this machine")
parser.add_argument("input", help="Parquet with a column of texts")
parser.add_argument("output", help="A new folder")
parser.add_argument("--text-column", default="text")
arguments = parser.parse_args()

spark = SparkSession.builder.appName("hatekeras").getOrCreate()
comments = spark.read.parquet(arguments.input)
add_scores(comments, arguments.model, arguments.text_column).write.parquet(arguments.output)
spark.stop()
