# SPDX-License-Identifier: GPL-2.0
# For "promtool test rules".
rule_files: [../../packaging/wset.rules.yml]
evaluation_interval: 5m
tests:
  - name: three copies of two containers, on two machines
    interval: 5m
    input_series:
      # 3 GiB cold of 4; 3 GiB cold of 8; and all of half a GiB.
      - series: wset_cold_lower_bound_bytes{instance="a", cgroup="/web", level="5", window="1024s"}
        values: 3221225472x80
      - series: wset_cold_lower_bound_bytes{instance="b", cgroup="/web", level="5", window="1024s"}
        values: 3221225472x80
      - series: wset_cold_lower_bound_bytes{instance="b", cgroup="/db", level="5", window="1024s"}
        values: 536870912x80
      - series: wset_cold_lower_bound_bytes{instance="a", pid="7", level="5", window="1024s"}
        values: 8x80
      - series: wset_resident_bytes{instance="a", cgroup="/web"}
        values: 4294967296x80
      - series: wset_resident_bytes{instance="b", cgroup="/web"}
        values: 8589934592x80
      - series: wset_resident_bytes{instance="b", cgroup="/db"}
        values: 536870912x80
      - series: wset_live_bytes{instance="a", cgroup="/web", window="1s"}
        values: 10 70 20x78
      - series: wset_live_bytes{instance="b", cgroup="/web", window="1s"}
        values: 50x80
      # Addresses that have come and gone need no memory.
      - series: wset_working_set_bytes{instance="b", cgroup="/web", window="1s"}
        values: 5000x80
    promql_expr_test:
      - expr: cgroup:wset_cold_lower_bound_bytes:sum + 0
        eval_time: 1h
        exp_samples:
          - {labels: '{cgroup="/web", window="1024s"}', value: 6442450944}
          - {labels: '{cgroup="/db", window="1024s"}', value: 536870912}
      - expr: instance:wset_cold_lower_bound_bytes:sum + 0
        eval_time: 1h
        exp_samples:
          - {labels: '{instance="a", window="1024s"}', value: 3221225480}
          - {labels: '{instance="b", window="1024s"}', value: 3758096384}
      - expr: cgroup:wset_live_bytes:max1d + 0
        eval_time: 1h
        exp_samples:
          - {labels: '{cgroup="/web", window="1s"}', value: 70}
      - expr: cgroup:wset_working_set_bytes:max1d + 0
        eval_time: 1h
        exp_samples:
          - {labels: '{cgroup="/web", window="1s"}', value: 70}
    alert_rule_test:
      - {alertname: WsetContainerMostlyCold, eval_time: 5h, exp_alerts: []}
      - alertname: WsetContainerMostlyCold
        eval_time: 6h30m
        exp_alerts:
          - exp_labels: {severity: info, instance: a, cgroup: /web, level: "5", window: 1024s}
            exp_annotations:
              summary: /web on a holds at least 3GiB that it does not use.

  - name: a database whose peaks of memory and of cache are apart, and one unseen
    interval: 5m
    input_series:
      - {series: 'wset_live_bytes{instance="a", cgroup="/db", window="1s"}', values: 10 70 20x9}
      - {series: 'wset_cache_bytes{instance="a", cgroup="/db", window="1s"}', values: 0 5 900 1x8}
      - {series: 'wset_live_bytes{instance="b", cgroup="/old", window="1s"}', values: 30x11}
      - {series: 'wset_cache_unseen{instance="b", cgroup="/old"}', values: 1x11}
    promql_expr_test:
      - expr: cgroup:wset_working_set_bytes:max1d + 0
        eval_time: 30m
        exp_samples:
          - {labels: '{cgroup="/db", window="1s"}', value: 920}
          - {labels: '{cgroup="/old", window="1s"}', value: 30}
      - expr: cgroup:wset_cache_unseen:max1d + 0
        eval_time: 30m
        exp_samples:
          - {labels: '{cgroup="/old"}', value: 1}

  - name: a pod, a container in it, a process in that, and one outside
    interval: 5m
    input_series:
      - {series: 'wset_cold_lower_bound_bytes{instance="a", cgroup="/pod", level="0", window="1s"}', values: 1000x3}
      - {series: 'wset_cold_lower_bound_bytes{instance="a", cgroup="/pod/a", level="0", window="1s"}', values: 200x3}
      - {series: 'wset_cold_lower_bound_bytes{instance="a", pid="7", level="0", window="1s"}', values: 30x3}
      - {series: 'wset_cold_lower_bound_bytes{instance="a", pid="8", level="0", window="1s"}', values: 4x3}
      - {series: 'wset_overlapped{instance="a", cgroup="/pod"}', values: 0x3}
      - {series: 'wset_overlapped{instance="a", cgroup="/pod/a"}', values: 1x3}
      - {series: 'wset_overlapped{instance="a", pid="7"}', values: 1x3}
      - {series: 'wset_overlapped{instance="a", pid="8"}', values: 0x3}
    promql_expr_test:
      - expr: instance:wset_cold_lower_bound_bytes:sum + 0
        eval_time: 10m
        exp_samples:
          - {labels: '{instance="a", window="1s"}', value: 1004}
      - expr: cgroup:wset_cold_lower_bound_bytes:sum + 0
        eval_time: 10m
        exp_samples:
          - {labels: '{cgroup="/pod", window="1s"}', value: 1000}
          - {labels: '{cgroup="/pod/a", window="1s"}', value: 200}

  - name: machine a is in trouble, and b is not
    interval: 1m
    input_series:
      - {series: 'wset_ticks_total{instance="a"}', values: 0+60x40}
      - {series: 'wset_ticks_total{instance="b"}', values: 0+60x40}
      - {series: 'wset_missed_ticks_total{instance="a"}', values: 0+12x40}
      - {series: 'wset_missed_ticks_total{instance="b"}', values: 0+3x40}
      - {series: 'wset_module_refused_allocations_total{instance="a"}', values: 0+1x40}
      - {series: 'wset_module_refused_allocations_total{instance="b"}', values: 5x40}
      - {series: 'wset_up{instance="a"}', values: 0x40}
      - {series: 'wset_up{instance="b"}', values: 1x40}
      - {series: 'node_textfile_mtime_seconds{instance="a", file="/x/wset.prom"}', values: 0x40}
      - {series: 'node_textfile_mtime_seconds{instance="b", file="/x/wset.prom"}', values: 0+60x40}
      - {series: 'node_textfile_mtime_seconds{instance="b", file="/x/apt.prom"}', values: 0x40}
    alert_rule_test:
      - alertname: WsetMissingTicks
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: wset on a misses ticks, which stretches its windows. Give it a longer --period.
      - alertname: WsetAtMemoryLimit
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: >-
                wset's figures on a may be low. Raise max_memory_mb or
                max_target_mb in /sys/module/wset/parameters.
      - alertname: WsetModuleDown
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a}
            exp_annotations:
              summary: The wset module on a does not answer. Run "wsetctl check" there.
      - alertname: WsetTextfileStale
        eval_time: 30m
        exp_alerts:
          - exp_labels: {severity: warning, instance: a, file: /x/wset.prom}
            exp_annotations:
              summary: '"wsetctl serve" on a no longer writes its file.'
