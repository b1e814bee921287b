site_name: hatekeras
strict: true
# So that the built site can also be read from a folder. Only its search needs a server.
use_directory_urls: false
exclude_docs: hooks.py
hooks: [docs/hooks.py]
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
not_in_nav: /repository/

theme:
  name: material
  # A page then asks no other host for anything.
  font: false
  features: [content.code.copy, navigation.sections]
markdown_extensions:
  - pymdownx.superfences
  - toc: {permalink: true}
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            heading_level: 3
            docstring_section_style: list
            docstring_options: {warn_unknown_params: false, warn_missing_types: false}

nav:
  - Start: index.md
  - Moderate comments:
      - The ready models: moderator.md
      - Rebuilding for other languages: languages.md
      - From Perspective or OpenAI: migrating.md
      - Your site's export: exports.md
      - Your own rules: policy.md
      - Fit it to your site: moderation.md
      - Serving: serving.md
      - Reviewing comments: review.md
  - Train on your own data:
      - Training: training.md
      - In Python: python.md
      - Your own tables: tables.md
      - Starting from a trained model: adapting.md
      - Insults, threats and more: attributes.md
  - Reproduce the papers:
      - Reproducing: reproducing.md
      - Results:
          - Summary: results.md
          - Zhou: results/zhou.md
          - Mnassri: results/mnassri.md
          - MITRE: results/mitre.md
      - How we read the papers: papers.md
      - Comparing models: comparing.md
      - Bias on your own data: bias.md
      - Five models on every test set: results/models.md
      - Ensembles: ensembles.md
  - Reuse the layers: layers.md
  - Reference:
      - Python reference: reference.md
      - Scoring and evaluating: scoring.md
      - Engines: engines.md
      - Datasets: data.md
      - Recipes: recipes.md
      - Encoders: encoders.md
      - MITRE's system: mitre.md
      - Pre-training: pretraining.md
      - GPUs and Spark: scale.md
      - Limits: limits.md
      - Performance: performance.md
      - Stored formats: formats.md
      - Development: development.md
      - Changelog: repository/CHANGELOG.md
