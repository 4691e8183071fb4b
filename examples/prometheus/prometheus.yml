rule_files: [alerts.yml]

scrape_configs:
  - job_name: sverka
    authorization:
      # From: sverka token create --name prometheus --role viewer
      credentials_file: /etc/prometheus/sverka.token
    static_configs:
      - targets: ["127.0.0.1:8080"]
