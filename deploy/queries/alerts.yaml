# Standing queries; see docs/alerts.md. An edit takes effect with no restart, for articles that come after it.
# Each query has a feed, such as http://localhost:8080/feeds/erk2.atom.
queries:
  erk2: event(type:Phosphorylation theme:MAPK1)

# To have a query's alerts posted, put the variables in deploy/webhooks.env and run "docker compose up -d" first.
#
#   tp53: {query: "gene:TP53", webhooks: lab}
# webhooks:
#   lab: {url_env: LAB_URL, secret_env: LAB_SECRET}
