<?xml version="1.0" encoding="utf-8"?>
<rss version="2.0">
<channel>
  <title>The Proving Drawer</title>
  <link>https://provingdrawer.example/</link>
  <description>An invented publication.</description>
  <item>
    <title>Butter is up again</title>
    <guid>https://provingdrawer.example/butter</guid>
    <pubDate>Fri, 18 Dec 2026 07:00:00 +0100</pubDate>
    <description>Wholesale butter rose 6% in November, and several mills expect rye to follow.</description>
  </item>
  <item>
    <title>Stollen, ranked</title>
    <guid>https://provingdrawer.example/stollen</guid>
    <pubDate>Tue, 15 Dec 2026 07:00:00 +0100</pubDate>
    <description>Our panel tasted eleven. The winner rests for three weeks under a coat of sugar.</description>
  </item>
  <item>
    <title>Where the apprentices went</title>
    <guid>https://provingdrawer.example/apprentices</guid>
    <pubDate>Wed, 09 Dec 2026 07:00:00 +0100</pubDate>
    <description>Colleges cancel evening classes for want of teachers, and night shifts go unfilled.</description>
  </item>
</channel>
</rss>
