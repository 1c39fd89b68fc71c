# Give each process its port with `--metrics`, and name the machines here. See docs/hosting.md.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: tenet-server
    static_configs:
      - targets: ["127.0.0.1:7421"]
  - job_name: tenet-node
    static_configs:
      - targets: ["127.0.0.1:7422"]
  - job_name: tenet-worker
    static_configs:
      - targets: ["127.0.0.1:7423"]
