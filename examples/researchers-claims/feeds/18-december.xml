<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0">
<channel>
  <title>Journal of Field Pollination</title>
  <link>https://fieldpollination.example/</link>
  <description>An invented publication.</description>
  <item>
    <title>Retraction: Blue light doubles evening foraging in bumblebees</title>
    <guid>https://fieldpollination.example/0199</guid>
    <pubDate>Thu, 17 Dec 2026 07:00:00 +0100</pubDate>
    <description>The editors have retracted doi:10.5555/jfp.2024.0412 because its counts were duplicated across colonies. The authors agree with this decision.</description>
  </item>
  <item>
    <title>Retraction: Magnetic cues in hoverfly migration</title>
    <guid>https://fieldpollination.example/0197</guid>
    <pubDate>Wed, 16 Dec 2026 07:00:00 +0100</pubDate>
    <description>The article doi:10.5555/jfp.2023.0301 has been retracted at the request of its authors.</description>
  </item>
  <item>
    <title>Clover margins and wild bees: a five-year replication</title>
    <guid>https://fieldpollination.example/0195</guid>
    <pubDate>Tue, 15 Dec 2026 07:00:00 +0100</pubDate>
    <description>Clover margins raised wild bee numbers on 17 of 20 farms, as first reported in doi:10.5555/jfp.2022.0150.</description>
  </item>
  <item>
    <title>Correction: Tongue length in upland moths</title>
    <guid>https://fieldpollination.example/0190</guid>
    <pubDate>Thu, 10 Dec 2026 07:00:00 +0100</pubDate>
    <description>The axes of Figure 2 in doi:10.5555/jfp.2025.0077 were swapped. The conclusions are unchanged.</description>
  </item>
  <item>
    <title>Hedgerow age and nesting in solitary wasps</title>
    <guid>https://fieldpollination.example/0188</guid>
    <pubDate>Tue, 08 Dec 2026 07:00:00 +0100</pubDate>
    <description>Nest counts rose with hedge age on 31 farms. doi:10.5555/jfp.2026.0188</description>
  </item>
</channel>
</rss>
