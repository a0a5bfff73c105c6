# Alerts on what `fairway metrics` writes. Name this file under rule_files in prometheus.yml.
# The spans suit fairway-metrics.timer, which runs every five minutes. Set the waits to your site's.
groups:
  - name: fairway
    rules:
      - alert: FairwayMetricsMissing
        # Each cluster that reported within a day; failing that, one alert if none reports.
        expr: |
          group by (cluster) (last_over_time(fairway_info[1d])) unless on (cluster) fairway_info
          or on () absent(fairway_info)
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "No metrics from Fairway{{ with $labels.cluster }} on {{ . }}{{ end }}"
          description: Check the node exporter, and that its textfile folder has fairway.prom.

      - alert: FairwayMetricsStale
        expr: time() - max by (cluster) (fairway_source_timestamp_seconds) > 15 * 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.cluster }} was last read {{ $value | humanizeDuration }} ago"
          description: >-
            The timer has stopped or slurmctld does not answer.
            See `systemctl status fairway-metrics`.

      - alert: FairwayPolicyChanged
        expr: |
          count by (cluster) (
            group by (cluster, plugin, policy, algorithm, interleave) (
              last_over_time(fairway_info[1h]))) > 1
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.cluster }} has changed its priority plugin, policy or algorithm"
          description: If nobody meant that, look at slurm.conf and run `fairway lint`.

      - alert: FairwayUsageLost
        expr: |
          max by (cluster) (fairway_usage_billing_seconds{account="root", user=""})
          < max by (cluster) (
            max_over_time(fairway_usage_billing_seconds{account="root", user=""}[1h])) / 2
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.cluster }} has lost over half of its usage within an hour"
          description: >-
            Unless PriorityUsageResetPeriod or an administrator reset it, slurmctld has lost its
            saved state, and fair share has forgotten who ran what.

      - alert: FairwayUsageFrozen
        # Stale metrics do not change either, and have their own alert.
        expr: |
          max by (cluster) (changes(fairway_usage_billing_seconds{account="root", user=""}[30m])) == 0
          and sum by (cluster) (fairway_billing_rate) > 0
          and time() - max by (cluster) (fairway_source_timestamp_seconds) <= 15 * 60
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "Jobs run on {{ $labels.cluster }}, but its usage does not change"
          description: The priority cycle has stopped, or is very long. Read slurmctld's log.

      - alert: FairwayNothingRuns
        expr: |
          sum by (cluster) (fairway_eligible_jobs) > 0
          and sum by (cluster) (fairway_running_jobs) == 0
        for: 30m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} jobs wait their turn on {{ $labels.cluster }}, and none runs"
          description: "`fairway queue` names what holds each."

      - alert: FairwayAccountStarved
        expr: |
          max by (cluster, account) (fairway_longest_wait_seconds) > 24 * 3600
          and sum by (cluster, account) (fairway_running_jobs) == 0
          and on (cluster, account)
            fairway_effective_usage{user=""} < fairway_shares_ratio{user=""} / 2
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.account }} on {{ $labels.cluster }} has used under half of its share, runs
            nothing, and has waited {{ $value | humanizeDuration }}
          description: "See `fairway queue -A {{ $labels.account }}`, then `fairway why JOB`."

      - alert: FairwayLongWait
        expr: max by (cluster, account) (fairway_longest_wait_seconds) > 7 * 24 * 3600
        for: 1h
        labels: {severity: info}
        annotations:
          summary: >-
            A job of {{ $labels.account }} on {{ $labels.cluster }} has waited its turn for
            {{ $value | humanizeDuration }}
          description: "See `fairway queue -A {{ $labels.account }}`, then `fairway why JOB`."

      - alert: FairwayBudgetRunsOut
        # A limit of 0 shuts a resource off, and is no budget.
        expr: fairway_budget_lasts_seconds < 7 * 24 * 3600 and fairway_budget_limit_seconds > 0
        for: 1h
        labels: {severity: info}
        annotations:
          summary: >-
            The {{ $labels.tres }} budget of {{ with $labels.user }}{{ . }} in {{ end }}{{
            $labels.account }}{{ with $labels.qos }}QOS {{ . }}{{ end }} on {{ $labels.cluster }}
            {{ if eq $value 0.0 }}is spent{{ else }}lasts {{ $value | humanizeDuration }}{{ end }}
          description: "`fairway budget -A root` shows it, and `fairway usage` who has spent it."

      - alert: FairwayJobsCannotStart
        expr: |
          sum by (cluster, reason) (fairway_pending_jobs{reason=~
            "DependencyNeverSatisfied|BadConstraints|Invalid(Account|QOS)|Partition(Config|TimeLimit)|.*Max.*PerJob.*"
          }) > 0
        for: 1d
        labels: {severity: info}
        annotations:
          summary: "{{ $value }} jobs on {{ $labels.cluster }} are stuck with {{ $labels.reason }}"
          description: Waiting will not start them. `fairway why JOB` says what would.
