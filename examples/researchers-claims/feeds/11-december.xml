<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0">
<channel>
  <title>Journal of Field Pollination</title>
  <link>https://fieldpollination.example/</link>
  <description>An invented publication.</description>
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
