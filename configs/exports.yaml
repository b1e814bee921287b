# How comments are found in JSON, XML and text exports. docs/exports.md explains the rule.
# Case, underscores and hyphens in a name do not matter. An earlier name wins over a later one.
# A dot reaches into an object or a list, and `list[key=value]` keeps only some of a list's items.

# The usual names of a comment's fields.
fields:
  text: [text, full_text, comment_text, comment_body, comment_content, comment, message_text,
         message, body, content, tweet_text, tweet, post_text, post_body, review_text, reply_text,
         raw, cooked, content.rendered, body_text, plain_text, body_html, content_html, sentence,
         test_case, texto, comentario, commentaire, texte, kommentar, post, review, reply, msg,
         post_tokens, tokens]
  id: ["@id", id, id_str, comment_id, message_id, post_id, tweet_id, event_id, cid, uuid, uri, key]
  author: [author, author_name, comment_author, username, user, from, sender_name, sender, screen_name,
           user_display_name, nickname, creator, owner, account, by, name, author_id, user_id,
           sender_id]
  time: [time, created_at, created_utc, created, timestamp, timestamp_ms, date, datetime,
         published_at, published, created_time, creation_date, comment_date, pub_date, posted_at,
         sent_at, origin_server_ts]
  parent: [parent, parent_id, parent_comment_id, in_reply_to_id, in_reply_to, reply_to,
           reply_to_id, reference.message_id, message_reference.message_id,
           "referenced_tweets[type=replied_to].id"]
  thread: [thread, thread_id, conversation_id, topic_id]

# Where a field is an object, such as an author, the first of these stands for it.
names_of_objects:
  author: [username, login, handle, screen_name, acct, name, display_name, id]
  other: [id, title, name]

# A key that matches this contains comments or replies.
comment_lists: comment|repl(y|ies)|child|kids|answer|response|message|post(s|$)|tweets|texts|thread

# Under these keys, each string of a list is a comment.
lists_of_texts: [comments, replies, messages, posts, tweets, texts]

# These keys hold other people's texts, or parts of a comment. They are never searched.
passed_over: [includes, included, referenced_tweets, quoted_status, retweeted_status, quoted_tweet,
              quote, quoted, reblog, referenced_message, reply_to_message, reply_to, in_reply_to,
              parent, drafts, entities, extended_entities, text_entities, hashtags, attachments,
              embed, embeds, poll, reactions, commentmeta, annotations, predictions, errors,
              ads_user_data]
# Inside a comment, these hold its earlier versions or what came before it.
passed_over_in_comments: [context, history, edits, revisions, versions, ancestors]

# Known layouts of records. The first that fits a record is used.
#   has:      The record has all the keys of one of these lists.
#   at:       The keys above the record end like this.
#   is_post:  The record is no comment, though it may hold some. Its `text` is used only in advice.
#   text:     The parts of the text, which are joined. `a | b` is the first that is not empty.
#   unless:   A record with one of these values is a notice from the service.
#   parent_id: The part of `parent` that is a comment's id. With no match there is no parent.
#   id, author, time, parent, thread: Names that replace the usual ones.
records:
  - name: X
    has: [[id_str, full_text], [id_str, retweeted], [edit_history_tweet_ids]]
    text: [note_tweet.text | extended_tweet.full_text | full_text | text]
    id: [id_str, id]
    parent: [in_reply_to_status_id_str, in_reply_to_status_id, "referenced_tweets[type=replied_to].id"]
  - name: X
    has: [[tweet_id, expanded_url]]
    at: like
    is_post: true
    text: [fullText]

  - name: Reddit
    has: [[selftext]]
    is_post: true
    text: [selftext]
  - name: Reddit
    has: [[body, subreddit], [body, link_id]]
    text: [body]
    time: [created_utc, created]
    thread: [link_id]
    parent_id: t1_(.+)

  - name: YouTube
    has: [[textOriginal], [textDisplay]]
    text: [textOriginal | textDisplay]
    author: [authorDisplayName]
    thread: [videoId]

  - name: Slack
    has: [[type, ts, text], [type, ts, user], [type, bot_id], [type, text, attachments]]
    text:
      - text | blocks.elements.elements.text
      - blocks.text.text
      - attachments.pretext
      - attachments.title
      - attachments.text | attachments.blocks.text.text | attachments.fallback
      - attachments.fields.value
    unless: {subtype: [channel_join, channel_leave, group_join, group_leave]}
    id: [ts, id]
    author: [user_profile.name, username, user, bot_id]
    time: [ts]
    parent: [thread_ts]

  - name: Telegram
    has: [[type, text, from], [type, text, date_unixtime], [type, text, actor]]
    text: [text, poll.question, poll.answers.text]
    unless: {type: [service]}
    time: [date_unixtime, date]
    parent: [reply_to_message_id]

  # Facebook and Instagram write each byte of UTF-8 as a character of Latin-1.
  - name: Facebook
    has: [[sender_name, timestamp_ms], [comment, timestamp, author]]
    text: [content | comment, share.share_text]
    is_utf8_as_latin1: true
  - name: Instagram
    has: [[Comment, Time]]
    at: string_map_data
    text: [Comment.value]
    time: [Time.timestamp]
    is_utf8_as_latin1: true

  - name: Disqus
    at: disqus.thread
    is_post: true
    text: [message]
  - name: Disqus
    at: disqus.post
    text: [message]

  - name: WordPress
    has: [[post_id, post_type]]
    at: channel.item
    is_post: true
    text: [encoded]
  - name: WordPress
    has: [[comment_content]]
    text: [comment_content]
    time: [comment_date_gmt, comment_date]
    parent: [comment_parent]
    parent_id: ([1-9]\d*)

  - name: phpMyAdmin
    has: [[type, version, comment]]
    unless: {type: [header]}
    text: [comment]

# Chats as text. A line that matches starts a message, or with no author is a notice. Any other
# line continues the message above it. Up to 20 other characters around the hour allow for "PM",
# "p. m.", "klo" and the like.
chats:
  - name: WhatsApp
    line: '(?P<time>DATE[^\d:]{1,20}\d\d?[:.]\d\d[^\d:]{0,20}?)\s[-–]\s(?:AUTHOR:\s)?'
  - name: WhatsApp
    line: '\[(?P<time>DATE[^\d\]]{1,20}CLOCK[^\d\]]{0,20}|[^\d\]]{0,20}CLOCK[^\d\]]{1,20}DATE\.?)\]\s(?:AUTHOR:\s)?'
  - name: IRC
    line: '\[?(?P<time>(?:DATE[ T])?CLOCK)\]?\s+(?:<[ @+]?(?P<author>[^\s<>]+)>\s|(?=-!-|\*\*\*|-->|<--))'
chat_parts:
  DATE: '\d{1,4}\W{1,3}\d\d?\W{1,3}\d{1,4}'
  CLOCK: '\d\d?[:.]\d\d(?:[:.]\d\d)?'
  AUTHOR: '(?P<author>(?![^:]*\b(?:DEBUG|INFO|WARN|WARNING|ERROR)\b)[^:]{1,100})'

# Files that are never scored as lines of text: by how they start, by their suffix, or by what
# most of their lines look like.
not_texts:
  - name: a web page
    start: '(?is)(?><\?xml[^>]*>\s*|<!--.*?-->\s*){0,5}<(!doctype html|html|head|body)\b'
    suffixes: [.html, .htm, .xhtml, .mhtml]
  - name: markup
    line: '\s*(</?[a-zA-Z][^<>]*>\s*)+$|\s+<[a-zA-Z].*>\s*$|<(?!(a|b|i|p|em|strong|img|blockquote)\b)\w.*(</[\w:]+>|/>)\s*$'
  - name: a database dump
    start: '(--.*\n|/\*.*\n|\r?\n){0,50}(-- \w+ (database |SQL )?[dD]ump|(INSERT INTO|CREATE TABLE|DROP TABLE) .*[(;]|PRAGMA \w+=|BEGIN TRANSACTION;)|SQLite format 3'
    suffixes: [.sql]
  - name: a tar archive
    start: '(?s).{200,257}\x00ustar'
  - name: a document
    start: '%PDF-\d|\{\\rtf'
  - name: a mailbox
    start: '(From \S+ .*\d{4}\s*\n)?((Return-Path|Received|Delivered-To|From|To|Date|Subject|Message-I[Dd]|MIME-Version|X-[\w-]+): .*\n([ \t].*\n){0,9}){3}'
    suffixes: [.eml, .mbox]
  - name: subtitles
    start: 'WEBVTT|\d+\s*\n[\d:,.]+ --> '
  - name: program code
    start: '#!/|<\?php'
    suffixes: [.js, .mjs, .ts, .py, .php, .css, .java, .c, .cpp, .go, .rb, .sh]
    line: '.*([{}]|[\w)\]"''];|[\]}],|",)\s*$|\s*(import [\w.]+$|from [\w.]+ import |def \w+\(|class \w+[(:]|#include|[\w.]+ = \S|[\w.]+\(.*\)$)|\s+(return|if|for) '
  - name: YAML or settings
    suffixes: [.yaml, .yml, .toml, .ini]
    line: '(\s*- |\s+)[a-z_]+:(\s|$)|[a-z_]+:\s*$|(id|text|body|author|user|date): |\[[\w.]+\]$'
  - name: a log
    line: '(\w+ )?\[?(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}\W{0,2}[ T]\d\d?:\d\d|\d\d?:\d\d:\d\d|\d\d:\d\d\]|[A-Z][a-z]{2} +\d\d?,? (\d{4},? )?\d\d?:\d\d|\d{1,3}(\.\d{1,3}){3} )|\[?(DEBUG|INFO|WARN|WARNING|ERROR)[\]: ]|\w+=("[^"]*"|\S+) \w+=\S'
