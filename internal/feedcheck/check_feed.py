"""Reads an Atom feed of `demo --serve` with feedparser, and checks that markup in an article or a query stays text.

Usage: check_feed.py PROGRAM
"""

import json
import re
import subprocess
import sys
import time
from collections.abc import Callable
from html.parser import HTMLParser
from http import HTTPStatus
from pathlib import Path

import feedparser

MARKUP = """<script>alert("x")</script> ]]> &amp; <img src=x onerror='y'> =1+1 𝛽"""
QUERY = 'ERK2 OR "<b>&amp;</b>"'
ARTICLE = {
    "pmid": 'a/b?"><i>',
    "title": f"On {MARKUP}",
    "abstract": f"ERK2 binds {MARKUP} and \x00 more",
    "authors": [MARKUP],
    "journal": MARKUP,
    "doi": '10.1/"><script>',
}


class Content(HTMLParser):
    """The tags and the text of an entry, as a reader that filters nothing would show them."""

    def __init__(self, html: str) -> None:
        super().__init__()
        self.tags: set[tuple[str, ...]] = set()
        self.text = ""
        self.feed(html)
        self.close()

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.add((tag, *(name for name, _ in attrs)))

    def handle_data(self, data: str) -> None:
        self.text += data


def await_feed(url: str, done: Callable[[feedparser.FeedParserDict], bool]) -> feedparser.FeedParserDict:
    for _ in range(600):
        feed = feedparser.parse(url, sanitize_html=False)
        if feed.get("status") == HTTPStatus.OK and done(feed):
            return feed
        time.sleep(0.1)
    sys.exit(f"gave up waiting for {url}")


def check(program: str, announced: str) -> None:
    found = re.search(r"The page: +(\S+).*Queries to edit: ([^\n]+).*--brokers (\S+)", announced, re.DOTALL)
    if not found:
        sys.exit(f"demo wrote: {announced}")
    page, queries, brokers = found.groups()
    url = f"{page}/feeds/marked.atom"
    Path(queries).write_text(f"queries:\n  marked: '{QUERY}'\n", encoding="utf-8")
    empty = await_feed(url, lambda _: True)
    records = "\n".join(json.dumps(record) for record in (ARTICLE, ARTICLE | {"retracted": True}))
    subprocess.run([program, "feed", "--brokers", brokers, "-"], input=records, text=True, check=True)
    feed = await_feed(url, lambda feed: any(entry.category == "retraction" for entry in feed.entries))

    retraction, match = feed.entries
    content = Content(match.content[0].value)
    for name, got, want in (
        ("faults", [empty.get("bozo_exception"), feed.get("bozo_exception")], [None, None]),
        ("version", feed.version, "atom10"),
        ("query", (feed.feed.subtitle, feed.feed.subtitle_detail.type), (QUERY, "text/plain")),
        ("title", (match.title, match.title_detail.type), (ARTICLE["title"], "text/plain")),
        ("follow-up's title", retraction.title, f"Retracted: {ARTICLE['title']}"),
        ("author", match.author, MARKUP),
        ("link", match.link, f"{page}/article/a%2Fb%3F%22%3E%3Ci%3E"),
        ("ids", match.id == retraction.id, False),
        ("time", feed.feed.updated_parsed, retraction.updated_parsed),
        ("tags", content.tags, {("p",), ("b",), ("a", "href")}),
        ("the markup in title, sentence and journal", content.text.count(MARKUP), 3),
        ("second visit", feedparser.parse(url, etag=feed.etag).status, HTTPStatus.NOT_MODIFIED),
    ):
        if got != want:
            sys.exit(f"{name}: got {got!r}, not {want!r}")
    print(f"feedparser {feedparser.__version__} reads the feed, and its markup stays text")


def main(program: str) -> None:
    command = [program, "demo", "--serve", "--listen", "127.0.0.1:0"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as demo:
        try:
            announced = ""
            for line in demo.stderr or ():
                announced += line
                if "The alerts:" in line:
                    break
            check(program, announced)
        finally:
            demo.terminate()


if __name__ == "__main__":
    main(sys.argv[1])
