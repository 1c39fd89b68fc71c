groups:
  - name: tenet
    rules:
      - alert: TenetRollbackFailed
        expr: max by (repository, environment) (tenet_environment{phase="stuck"}) == 1
        labels: { severity: page }
        annotations:
          summary: What runs in {{ $labels.environment }} is unknown. `tenet fleet` says why.
      - alert: TenetDown
        expr: up{job=~"tenet-.*"} == 0
        for: 2m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.job }} at {{ $labels.instance }} does not answer."
      - alert: TenetNoLeader
        expr: max by (repository) (tenet_leader) == 0
        for: 5m
        labels: { severity: page }
        annotations:
          summary: No server leads {{ $labels.repository }}, so nothing is deployed or restarted.
      - alert: TenetInstanceDown
        expr: tenet_instance_up == 0
        for: 3m
        labels: { severity: page }
        annotations:
          summary: "{{ $labels.name }} in {{ $labels.environment }} has exited, and stays down."
      - alert: TenetEnvironmentHeld
        expr: max by (repository, environment) (tenet_environment_held) == 1
        for: 30m
        labels: { severity: ticket }
        annotations:
          summary: Nothing is deployed to {{ $labels.environment }} until a person names a revision.
      - alert: TenetChangeUnreverted
        expr: max by (repository) (tenet_unreverted_changes) > 0
        for: 15m
        labels: { severity: ticket }
        annotations:
          summary: A change that was rolled back is still on its branch in {{ $labels.repository }}.
      - alert: TenetStepFailing
        expr: tenet_step_failing == 1
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: "{{ $labels.step }} keeps failing at {{ $labels.instance }}. Its log says why."
      - alert: TenetSyncStalled
        expr: time() - tenet_step_timestamp_seconds{step="sync"} > 3600
        labels: { severity: ticket }
        annotations:
          summary: No sync has ended at {{ $labels.instance }} for an hour.
      - alert: TenetServerErrors
        expr: rate(tenet_requests_total{status="5xx"}[5m]) > 0.1
        for: 10m
        labels: { severity: ticket }
        annotations:
          summary: The server at {{ $labels.instance }} keeps failing requests.
