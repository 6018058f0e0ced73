// Lists the games of a pairing from one side, and keeps the chosen one in the page's address.
const OUTCOMES = ["won", "drew", "lost"];
const EVERYONE = -1; // in place of a pairing's number
const RETRY_MILLISECONDS = 1000;
let side; // the pairing's number, and whether its opponent's view is meant
let only; // one of the OUTCOMES, or "" for all of them
let retry;

const sideKey = ({ pairing, mirrored }) => `${pairing}${mirrored ? "m" : ""}`;
const readSide = (key) => ({ pairing: parseInt(key), mirrored: key.endsWith("m") });
const isFirst = (of) => of.agentFirst !== side.mirrored;
const count = (number) => number.toLocaleString("en");

function seenFrom({ pairing, mirrored }) {
  const { agent, opponent, counts } = data.pairings[pairing] ?? data.everyone;
  return mirrored ? { agent: opponent, opponent: agent, counts: [...counts].reverse() } : { agent, opponent, counts };
}

function outcomeOf(of) {
  if (of.result === "draw") return "drew";
  return (of.result === "first") === isFirst(of) ? "won" : "lost";
}

function gameButton(of) {
  const own = faultsOf(of).filter(({ seat }) => (seat === 1) === isFirst(of)).length;
  const outcome = [
    outcomeOf(of) + (of.ending === "normal" ? "" : " by forfeit"),
    of.ending === "normal" && own && `${own} ${own === 1 ? "fault" : "faults"}`,
    of.blunder && `decided at move ${of.blunder.ply}`,
    of.times > 1 && `${count(of.times)} times`,
  ];
  const plies = `${data.lines[of.line].plies.length} plies`;
  const which = side.pairing === EVERYONE ? data.pairings[of.pairing].opponent : `Seed ${of.seed}`;
  const cells = [which, isFirst(of) ? "first" : "second", outcome.filter(Boolean).join(", "), plies];
  const onclick = () => {
    showGame(of);
    revealBoard();
  };
  return button({ value: of.id, onclick }, ...cells.map((text) => element("span", {}, text)));
}

function listGames(chosen, wanted = "") {
  [side, only] = [chosen, wanted];
  const { agent, counts } = seenFrom(side);
  const held = data.games.filter((each) => [EVERYONE, each.pairing].includes(side.pairing));
  const games = held.filter((each) => !only || outcomeOf(each) === only);
  byId("pairing").value = sideKey(side);
  byId("game-list").classList.toggle("everyone", side.pairing === EVERYONE);
  for (const link of document.querySelectorAll("[data-pairing]")) {
    link.classList.toggle("chosen", link.dataset.pairing === sideKey(side));
  }
  const outcomes = OUTCOMES.filter((outcome) => held.some((each) => outcomeOf(each) === outcome));
  const filters = outcomes.length > 1 ? ["", ...outcomes] : [];
  byId("outcomes").replaceChildren(...filters.map((outcome) => filterButton(outcome, counts)));

  const listed = games.reduce((sum, each) => sum + each.times, 0);
  const played = only ? counts[OUTCOMES.indexOf(only)] : counts[0] + counts[1] + counts[2];
  const share = listed < played ? `${count(listed)} of ${count(played)}` : count(played);
  byId("game-count").textContent = `${share} ${played === 1 ? "game" : "games"}, from the side of ${agent}`;
  byId("game-list").replaceChildren(...games.map(gameButton));
  return games;
}

function filterButton(outcome, counts) {
  const onclick = () => {
    showSide(side, outcome);
    byId("outcomes").querySelector("[aria-pressed=true]").focus();
  };
  const text = outcome ? `${outcome} ${count(counts[OUTCOMES.indexOf(outcome)])}` : "all";
  const node = button({ onclick }, text);
  node.setAttribute("aria-pressed", outcome === only);
  return node;
}

const showSide = (chosen, outcome) => showGame(listGames(chosen, outcome)[0]);

// From the side that is asked for, if the game is one of its.
function showById(id, at, asked = "", outcome = "") {
  const found = data.games.find((each) => each.id === id);
  if (!found) return showLack(id);
  const isForEveryone = data.everyone && readSide(asked).pairing !== found.pairing;
  listGames({ pairing: isForEveryone ? EVERYONE : found.pairing, mirrored: asked.endsWith("m") && data.bothSides });
  if (outcome === outcomeOf(found)) listGames(side, outcome);
  showGame(found, at);
}

function showLack(id) {
  game = undefined;
  listGames(usualSide());
  const command = element("code", {}, "arena replay");
  byId("lacking").replaceChildren(`This page does not hold game ${id}. Choose another below`, ...(data.ungraded ? [", or see it with ", command, "."] : ["."]));
  markInList();
}

const usualSide = () => readSide(data.everyone ? `${EVERYONE}` : data.opensWith);

function markInList() {
  byId("lacking").hidden = Boolean(game);
  byId("replay").hidden = byId("record").hidden = !game;
  if (!game) return;
  const list = byId("game-list");
  for (const row of list.children) row.setAttribute("aria-current", row.value === game.id);
  const { offsetTop, offsetHeight } = list.querySelector("[aria-current=true]");
  list.scrollTop = Math.min(Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight), offsetTop);
}

// In the query, since the fragment belongs to the sections.
function keepInAddress() {
  clearTimeout(retry);
  if (!game) return;
  const address = new URL(location);
  for (const [name, value] of Object.entries({ game: game.id, move: ply, side: sideKey(side), only })) {
    address.searchParams.set(name, value);
  }
  if (address.href === location.href) return;
  try {
    history.replaceState(null, "", address);
  } catch {
    // Browsers allow only so many changes in a while, and a page inside a frame may have none.
  }
  if (address.href !== location.href) retry = setTimeout(keepInAddress, RETRY_MILLISECONDS);
}

// False if the address names no game.
function followAddress() {
  const asked = new URLSearchParams(location.search);
  if (!asked.has("game")) return false;
  showById(asked.get("game"), Math.trunc(asked.get("move")) || 0, asked.get("side") ?? "", asked.get("only"));
  return true;
}

// A link to a game makes a step in the history, so that Back returns to the link.
function leadToGame(link, show) {
  link.onclick = (event) => {
    event.preventDefault();
    try {
      history.pushState(null, "", link.href);
    } catch {
      // As in keepInAddress.
    }
    show();
    byId("games").scrollIntoView();
    revealBoard();
    byId("replay").focus({ preventScroll: true });
  };
}

function startChoice(select) {
  const sides = Object.keys(data.pairings).flatMap((p) => (data.bothSides ? [p, `${p}m`] : [p]));
  for (const value of data.everyone ? [`${EVERYONE}`, ...sides] : sides) {
    const { agent, opponent } = seenFrom(readSide(value));
    select.append(element("option", { value }, `${agent} against ${opponent}`));
  }
  // Once a pairing is chosen, the keys are the replay's, unless they are doing the choosing.
  let isByKey = false;
  const leave = () => byId("replay").focus({ preventScroll: true });
  select.onpointerdown = () => (isByKey = false);
  select.onkeydown = (event) => {
    isByKey = !["ArrowLeft", "ArrowRight"].includes(event.key);
    if (isByKey || event.altKey) return;
    event.preventDefault();
    leave();
  };
  select.onchange = () => {
    showSide(readSide(select.value));
    if (!isByKey) leave();
  };
}

function startGames() {
  startChoice(byId("pairing"));
  for (const link of document.querySelectorAll("[data-pairing]")) {
    leadToGame(link, () => showSide(readSide(link.dataset.pairing)));
  }
  for (const link of document.querySelectorAll("[data-game]")) {
    leadToGame(link, () => showById(link.dataset.game, Number(link.dataset.ply)));
  }
  byId("replay").addEventListener("shown", markInList);
  if (!followAddress()) showSide(usualSide());
  byId("replay").addEventListener("shown", keepInAddress);
  addEventListener("popstate", () => followAddress() || keepInAddress());
}

if (byId("replay")) startGames();
