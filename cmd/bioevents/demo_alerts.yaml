# Standing queries; see docs/alerts.md. An edit takes effect within a second or so, for articles fed after it.
queries:
  erk2: ERK2 GENIA:Positive_regulation
  apoptosis: apoptosis AND (inhibit* OR induc*)

# The default is 30. Here old papers alert too, so that any file can be tried.
max_age_days: 36500
