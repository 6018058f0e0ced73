// Lists the games of a pairing from one side, and keeps the chosen one in the page's address.
const OUTCOMES = ["won", "drew", "lost"];
let side; // the pairing's number, and whether its opponent's view is meant
let only; // one of the OUTCOMES, or "" for all of them

const sideKey = ({ pairing, mirrored }) => `${pairing}${mirrored ? "m" : ""}`;
const readSide = (key) => ({ pairing: parseInt(key), mirrored: key.endsWith("m") });
const isFirst = (of) => of.agentFirst !== side.mirrored;
const count = (number) => number.toLocaleString("en");

function seenFrom({ pairing, mirrored }) {
  const { agent, opponent, counts } = data.pairings[pairing];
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
  const cells = [`Seed ${of.seed}`, isFirst(of) ? "first" : "second", outcome.filter(Boolean).join(", "), plies];
  const onclick = () => {
    showGame(of);
    revealBoard();
  };
  return button({ value: of.id, onclick }, ...cells.map((text) => element("span", {}, text)));
}

function listGames(chosen, wanted = "") {
  [side, only] = [chosen, wanted];
  const { agent, counts } = seenFrom(side);
  const held = data.games.filter((each) => each.pairing === side.pairing);
  const games = held.filter((each) => !only || outcomeOf(each) === only);
  byId("pairing").value = sideKey(side);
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

// False if the page lacks it.
function showById(id, at, mirrored = false, outcome = "") {
  const found = data.games.find((each) => each.id === id);
  if (!found) return false;
  listGames({ pairing: found.pairing, mirrored: mirrored && data.bothSides });
  if (outcome === outcomeOf(found)) listGames(side, outcome);
  showGame(found, at);
  return true;
}

function markInList() {
  const list = byId("game-list");
  for (const row of list.children) row.setAttribute("aria-current", row.value === game.id);
  const { offsetTop, offsetHeight } = list.querySelector("[aria-current=true]");
  list.scrollTop = Math.min(Math.max(list.scrollTop, offsetTop + offsetHeight - list.clientHeight), offsetTop);
}

// In the query, since the fragment belongs to the sections.
function keepInAddress() {
  const address = new URL(location);
  for (const [name, value] of Object.entries({ game: game.id, move: ply, side: sideKey(side), only })) {
    address.searchParams.set(name, value);
  }
  try {
    history.replaceState(null, "", address);
  } catch {
    // A page inside a frame may have no address of its own.
  }
}

function startGames() {
  for (const [pairing, mirrored] of Object.keys(data.pairings).flatMap((p) => [[p, false], [p, true]])) {
    if (mirrored && !data.bothSides) continue;
    const { agent, opponent } = seenFrom({ pairing, mirrored });
    byId("pairing").append(element("option", { value: sideKey({ pairing, mirrored }) }, `${agent} against ${opponent}`));
  }
  byId("pairing").onchange = (event) => showSide(readSide(event.target.value));
  for (const link of document.querySelectorAll("[data-pairing]")) {
    link.onclick = () => showSide(readSide(link.dataset.pairing));
  }
  for (const link of document.querySelectorAll("[data-game]")) {
    link.onclick = (event) => {
      event.preventDefault();
      showById(link.dataset.game, Number(link.dataset.ply));
      revealBoard();
    };
  }
  byId("replay").addEventListener("shown", markInList);
  const asked = new URLSearchParams(location.search);
  const isMirrored = readSide(asked.get("side") ?? "").mirrored;
  if (!showById(asked.get("game"), Number(asked.get("move")) || 0, isMirrored, asked.get("only"))) {
    showSide({ pairing: data.opensWith, mirrored: false });
  }
  byId("replay").addEventListener("shown", keepInAddress);
}

if (byId("replay")) startGames();
