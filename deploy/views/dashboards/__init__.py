"""The Grafana dashboards, one a module. docs/figures.md defines what they show."""
