const SECONDS_TO_WAIT = 20;
const MEANINGS = {
  allow: "It can be published.",
  review: "A person should read it first.",
  block: "It should not be published.",
};

const part = (id) => document.getElementById(id);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const percent = (value) => value < 0.005 ? "under 1%" : value >= 0.995 ? "over 99%" : `${Math.round(100 * value)}%`;

function ruleOf(score) {
  const rules = [
    score.by_label && "held if it is the likeliest class",
    score.review !== null && `held from ${percent(score.review)}`,
    score.block !== null && `blocked from ${percent(score.block)}`,
  ];
  return rules.filter(Boolean).join(", ") || "never held";
}

function reasonOf({cause, entry, scores, warning}) {
  const score = scores.find((each) => each.cause === cause);
  return [
    score && `Its score for ${score.name.toLowerCase()} is ${percent(score.value)}, and a text is ${ruleOf(score)}.`,
    cause === "word" && `The site's policy lists “${entry}”.`,
    cause === "allowed" && `It was scored without “${entry}”, which the site's policy allows.`,
    cause === "truncated" && "It is too long to be read whole.",
    !cause && "No rule holds it.",
    warning,
  ].filter(Boolean).join(" ");
}

function showWords(text, explanation) {
  part("explained").hidden = !explanation;
  part("marked").replaceChildren();
  if (!explanation) return;
  const {words, passage} = explanation;
  // The offsets count code points, and JavaScript's own count UTF-16 units.
  const letters = Array.from(text);
  let place = passage?.start ?? 0;
  for (const word of [...words].sort((one, other) => one.start - other.start)) {
    part("marked").append(letters.slice(place, word.start).join(""), element("mark", {textContent: word.text}));
    place = word.end;
  }
  part("marked").append(letters.slice(place, passage?.end).join(""));
  part("words").textContent = (passage ? "This passage scores highest. " : "") + (words.length
    ? `The score falls most without: ${words.map((word) => word.text).join(", ")}.`
    : "No single word raises the score.");
}

function show(text, answer) {
  part("verdict").className = `message ${answer.decision}`;
  part("decision").textContent = MEANINGS[answer.decision];
  part("reason").textContent = reasonOf(answer);
  part("scores").replaceChildren(...answer.scores.map((score) => {
    const row = element("tr", {className: score.cause === answer.cause ? "decided" : ""});
    row.append(
      element("th", {scope: "row", textContent: score.name}),
      element("td", {textContent: percent(score.value)}),
      element("td", {textContent: ruleOf(score)}),
    );
    return row;
  }));
  showWords(text, answer.explanation);
  part("model").textContent = [`${answer.model}.`, ...answer.caveats].join(" ");
  part("result").hidden = false;
}

// Returns the server's answer, or throws an error in words that say what to do.
async function ask(text, key, dropped) {
  if (!/^[!-~]*$/.test(key)) throw new Error("That API key is wrong. Check it and try again.");
  const late = new AbortController();
  const timer = setTimeout(() => late.abort(), 1000 * SECONDS_TO_WAIT);
  let response, body;
  try {
    response = await fetch("try", {
      method: "POST",
      headers: key ? {Authorization: `Bearer ${key}`} : {},
      body: JSON.stringify({text}),
      signal: AbortSignal.any([dropped, late.signal]),
    });
    body = await response.text();
  } catch {
    throw new Error(late.signal.aborted
      ? `The server did not answer in ${SECONDS_TO_WAIT} seconds. Try again.`
      : "The server cannot be reached. Check that it is running, and try again.");
  } finally {
    clearTimeout(timer);
  }
  let answer = null;
  try {
    answer = JSON.parse(body);
  } catch {
    // A proxy's page of HTML is reported below.
  }
  if (response.ok && answer?.scores) return answer;
  if (typeof answer?.error !== "string") {
    throw new Error(`Something other than hatekeras answered, such as a proxy (status ${response.status}). Check that the server behind it is running.`);
  }
  if (response.status !== 401) throw new Error(answer.error);
  part("locked").hidden = false;
  part("key").focus();
  throw new Error(key ? "That API key is wrong. Check it and try again." : "This server needs its API key. Enter it above.");
}

let asking = new AbortController();

// A verdict is only ever shown beside the text that it is about.
function clear() {
  asking.abort();
  asking = new AbortController();
  part("error").hidden = part("result").hidden = true;
  part("working").textContent = "";
}

part("text").addEventListener("input", clear);
part("form").addEventListener("submit", async (event) => {
  event.preventDefault();
  clear();
  const text = part("text").value;
  const {signal} = asking;
  part("working").textContent = "Scoring…";
  const answer = await ask(text, part("key").value.trim(), signal).catch((error) => error);
  if (signal.aborted) return;
  part("working").textContent = "";
  if (answer instanceof Error) {
    part("error").textContent = `Not scored. ${answer.message}`;
    part("error").hidden = false;
  } else {
    show(text, answer);
  }
});
