# TF Serving for the exports in this folder. docs/serving.md has the steps.
services:
  tf-serving:
    image: tensorflow/serving:2.20.0
    restart: unless-stopped
    # It has no keys, so only this machine may reach it.
    ports:
      - 127.0.0.1:8501:8501
    environment:
      # With oneDNN, memory grows with each new shape of batch.
      TF_ENABLE_ONEDNN_OPTS: "0"
    volumes:
      - .:/models:ro
    command:
      - --model_config_file=/models/models.config
      - --model_config_file_poll_wait_seconds=10
      - --enable_batching=true
      - --batching_parameters_file=/models/batching.config
