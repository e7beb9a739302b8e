# SPDX-License-Identifier: GPL-2.0
# Prometheus rules for "wsetctl serve". Level 5 is 17 minutes at --period 1s.
groups:
  - name: wset.records
    rules:
      - record: cgroup:wset_cold_lower_bound_bytes:sum
        expr: sum by (cgroup, window) (wset_cold_lower_bound_bytes{cgroup!=""})

      # Targets can overlap, as a pod and its containers do.
      - record: instance:wset_cold_lower_bound_bytes:sum
        expr: >
          sum by (instance, window) (wset_cold_lower_bound_bytes
            unless ignoring (level, window) wset_overlapped == 1)

      # The busiest copy of a container, which is the one that a limit must fit.
      - record: cgroup:wset_live_bytes:max1d
        expr: >
          max by (cgroup, window)
            (max_over_time(wset_live_bytes{cgroup!=""}[1d]))
      # A limit must fit its page cache too. Where that is not seen, or the peak
      # fell between two evaluations, live memory alone is the most that is known.
      - record: cgroup:wset_live_and_cache_bytes:max1d
        expr: >
          max by (cgroup, window) (max_over_time(
            (wset_live_bytes{cgroup!=""} + wset_cache_bytes)[1d:]))
            > cgroup:wset_live_bytes:max1d
          or cgroup:wset_live_bytes:max1d
      # The same, under the name that dashboards may have.
      - record: cgroup:wset_working_set_bytes:max1d
        expr: cgroup:wset_live_and_cache_bytes:max1d
      # 1 if those lack files that the container reads.
      - record: cgroup:wset_cache_unseen:max1d
        expr: max by (cgroup) (max_over_time(wset_cache_unseen{cgroup!=""}[1d]))

  - name: wset.alerts
    rules:
      - alert: WsetContainerMostlyCold
        expr: >
          wset_cold_lower_bound_bytes{cgroup!="", level="5"} > 2^30
          and
          wset_cold_lower_bound_bytes
            > ignoring (level, window) group_left wset_resident_bytes / 2
        for: 6h
        labels:
          severity: info
        annotations:
          summary: >-
            {{ $labels.cgroup }} on {{ $labels.instance }} holds at least
            {{ $value | humanize1024 }}B that it does not use.

      - alert: WsetMissingTicks
        expr: >
          rate(wset_missed_ticks_total[10m]) / rate(wset_ticks_total[10m]) > 0.1
        for: 15m
        labels:
          severity: warning
        annotations:
          summary: >-
            wset on {{ $labels.instance }} misses ticks, which stretches its
            windows. Give it a longer --period.

      - alert: WsetAtMemoryLimit
        expr: increase(wset_module_refused_allocations_total[10m]) > 0
        labels:
          severity: warning
        annotations:
          summary: >-
            wset's figures on {{ $labels.instance }} may be low. Raise
            max_memory_mb or max_target_mb in /sys/module/wset/parameters.

      - alert: WsetModuleDown
        expr: wset_up == 0
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: >-
            The wset module on {{ $labels.instance }} does not answer. Run
            "wsetctl check" there.

      # node_exporter serves a file for ever, whether or not its writer lives.
      - alert: WsetTextfileStale
        expr: time() - node_textfile_mtime_seconds{file=~"(.*/)?wset.prom"} > 600
        labels:
          severity: warning
        annotations:
          summary: >-
            "wsetctl serve" on {{ $labels.instance }} no longer writes its file.
