site_name: tsdisc
site_description: Turn noisy time series into discrete levels, states and intervals
use_directory_urls: false # so that the site also works from a folder

theme:
  name: material
  font: false
  features: [navigation.sections, content.code.copy]

markdown_extensions:
  - tables
  - toc: { permalink: true }
  - pymdownx.highlight
  - pymdownx.superfences

validation:
  omitted_files: warn
  anchors: warn

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            filters: ["!^_"]
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            show_bases: false
            show_if_no_docstring: true
            show_root_toc_entry: false
            show_source: false
            docstring_section_style: list
            # Fitted attributes have no annotation, and "a, b:" describes two options at once.
            docstring_options: { warn_missing_types: false, warn_unknown_params: false }

nav:
  - index.md
  - Use:
      - discretize.md
      - levels.md
      - choosing.md
      - plots.md
      - cli.md
      - storage.md
      - limits.md
  - Families:
      - hmm.md
      - binning.md
      - symbolic.md
      - segmentation.md
      - distance.md
      - cluster.md
      - classify.md
      - features.md
      - preprocess.md
      - metrics.md
      - datasets.md
  - Deploy:
      - platforms.md
      - embedding.md
      - distributed.md
  - Porting:
      - from-hmmlearn.md
      - from-pyts.md
      - from-ruptures.md
  - Background:
      - figures.md
      - formulas.md
      - architecture.md
  - API reference:
      - api/tsdisc.md
      - api/binning.md
      - api/symbolic.md
      - api/hmm.md
      - api/segmentation.md
      - api/distance.md
      - api/cluster.md
      - api/classify.md
      - api/features.md
      - api/preprocess.md
      - api/metrics.md
      - api/datasets.md
      - api/plot.md
      - api/distributed.md
