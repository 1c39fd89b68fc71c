global:
  scrape_interval: 1s
  evaluation_interval: 1s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: shop
    static_configs:
      - targets: ["127.0.0.1:18401", "127.0.0.1:18402", "127.0.0.1:18403", "127.0.0.1:18404"]
  - job_name: tenet-server
    static_configs:
      - targets: ["127.0.0.1:18405"]
  - job_name: tenet-node
    static_configs:
      - targets: ["127.0.0.1:18406", "127.0.0.1:18407"]
