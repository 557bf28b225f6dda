<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
  <testsuite name="wisdom-bench" tests="4" failures="1" errors="0" skipped="1">
    <testcase classname="wisdom-bench" name="&#60;b&#62;|*@all* &#38; &#34;\x01&#34;">
      <failure message="it was ok, and is now missing"/>
      <system-out>regression: it was ok, and is now missing

Commits: 1a2b3c4 → 5d6e7f8. Measured 2026-01-31 10:15 UTC → 2026-02-01 08:00 UTC, on Example CPU, 2 cores.
</system-out>
    </testcase>
    <testcase classname="wisdom-bench" name="few">
      <skipped message="too few processes for a test: it takes 5 on each side"/>
      <system-out>inconclusive: too few processes for a test: it takes 5 on each side

few

6 and 1 processes     base      new  change  interval  threshold  verdict
  latency          20.5 ms  20.0 ms   −2.4%      none         5%  inconclusive
  load              512 ms   500 ms   −2.4%      none        15%  inconclusive
  memory            600 MB   600 MB   +0.0%      none         5%  inconclusive

Commits: 1a2b3c4 → 5d6e7f8. Measured 2026-01-31 10:15 UTC → 2026-02-01 08:00 UTC, on Example CPU, 2 cores.
</system-out>
    </testcase>
    <testcase classname="wisdom-bench" name="same">
      <system-out>pass: latency +0.0%, load +0.0%, memory +0.0%

same

6 and 6 processes     base      new  change        interval  threshold  verdict
  latency          20.5 ms  20.5 ms   +0.0%  −2.9% to +2.9%         5%  pass
  load              512 ms   512 ms   +0.0%  −2.9% to +2.9%        15%  pass
  memory            600 MB   600 MB   +0.0%  +0.0% to +0.0%         5%  pass

The smallest that it would catch, 4 times in 5: latency +6.0%, load +16%, memory +5.0%.

Commits: 1a2b3c4 → 5d6e7f8. Measured 2026-01-31 10:15 UTC → 2026-02-01 08:00 UTC, on Example CPU, 2 cores.
</system-out>
    </testcase>
    <testcase classname="wisdom-bench" name="new">
      <system-out>pass: new: no baseline has it

Commits: 1a2b3c4 → 5d6e7f8. Measured 2026-01-31 10:15 UTC → 2026-02-01 08:00 UTC, on Example CPU, 2 cores.
</system-out>
    </testcase>
  </testsuite>
</testsuites>
