// Lists a pairing's games and steps through one. Users' text only ever becomes text nodes.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
let game, line, moves, ply;

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

function players(of) {
  const { agent, opponent } = data.pairings[of.pairing];
  return of.agentFirst ? [agent, opponent] : [opponent, agent];
}

const words = (name) => name.replace("_", " ");
const byFault = (of) => (of.ending === "normal" ? "" : ` (${words(of.ending)})`);

function markCurrent(list, index) {
  [...list.children].forEach((child, i) => child.setAttribute("aria-current", i === index));
}

function showPairing(pairing) {
  const games = data.games.filter((each) => each.pairing === pairing);
  const { agent, games: played } = data.pairings[pairing];
  byId("pairing").value = pairing;
  for (const link of document.querySelectorAll("[data-pairing]")) {
    link.classList.toggle("chosen", Number(link.dataset.pairing) === pairing);
  }
  const count = games.length < played ? `${games.length} of ${played.toLocaleString("en")}` : played;
  byId("game-count").textContent = `${count} games, from the side of ${agent}`;
  const rows = games.map((each, index) => {
    const won = (each.result === "first") === each.agentFirst;
    const outcome = each.result === "draw" ? "drew" : won ? "won" : "lost";
    const cells = [
      `Seed ${each.seed}`,
      each.agentFirst ? "first" : "second",
      outcome + byFault(each) + (each.blunder ? `, decided at move ${each.blunder.ply}` : ""),
      `${data.lines[each.line].plies.length} plies`,
    ];
    const onclick = () => {
      markCurrent(byId("game-list"), index);
      showGame(each);
    };
    return element("button", { type: "button", onclick }, ...cells.map((text) => element("span", {}, text)));
  });
  byId("game-list").replaceChildren(...rows);
  byId("game-list").scrollTop = 0;
  rows[0].click();
}

function showGame(chosen) {
  game = chosen;
  line = data.lines[game.line];
  moves = line.moves ? line.moves.split(" ") : [];
  byId("ply").max = moves.length;
  byId("game-id").textContent = `Game ${game.id}` + (game.opening ? "; the opening is in italics" : "");
  byId("players").replaceChildren(
    ...players(game).map((name, seat) => {
      const icon = shape("svg", { viewBox: "0 0 1 1", "aria-hidden": true });
      icon.append(...piece(data.board.rows ? data.board.pieces : "tokens", seat + 1));
      return element("span", {}, icon, name);
    }),
  );
  byId("moves").replaceChildren(
    ...moves.map((move, index) => {
      const thrown = game.blunder?.ply === index + 1;
      const kind = thrown ? "blunder" : index < game.opening ? "opening" : "";
      const className = `${kind} by${line.movers[index]}`;
      const onclick = () => showPly(index + 1);
      return element("button", { type: "button", className, onclick }, thrown ? `${move}??` : move);
    }),
  );
  byId("remarks").replaceChildren(...remarks());
  showPly(game.opening);
}

const moverOf = (at) => players(game)[line.movers[at - 1] - 1];

function blunderText() {
  const { ply: at, played, better, before, after } = game.blunder;
  const who = moverOf(at);
  return `${who} played ${played}, turning a ${before} into a ${after}. Better: ${better.join(", ")}.`;
}

function* remarks() {
  if (game.blunder) {
    const { ply: at } = game.blunder;
    const link = element("button", { type: "button", onclick: () => showPly(at) }, `Move ${at}`);
    yield element("p", { className: "warning" }, link, ` threw the game away: ${blunderText()}`);
  } else if (game.blunder === null) {
    yield element("p", { className: "note" }, "Graded: no move was found that threw this game away.");
  }
  for (const { seat, kind, detail } of game.faults ?? []) {
    yield element("p", { className: "note" }, `Fault by ${players(game)[seat - 1]}: ${words(kind)}`);
    yield element("pre", {}, detail);
  }
}

function statusText() {
  const names = players(game);
  const mover = ply <= game.opening ? "the opening" : moverOf(ply);
  const move = (line.said ?? moves)[ply - 1];
  const again = ply > game.opening && line.movers[ply] === line.movers[ply - 1] ? ", and moves again" : "";
  let text = ply ? `Move ${ply} of ${moves.length}: ` : "The start.";
  if (game.blunder?.ply === ply) text += blunderText();
  else if (ply) text += move === "pass" ? `${mover} passed.` : `${mover} played ${move}${again}.`;
  if (ply < moves.length) return text;
  if (game.result === "draw") return `${text} A draw.`;
  return `${text} ${names[game.result === "first" ? 0 : 1]} won${byFault(game)}.`;
}

function showBoard() {
  const cells = [...data.board.start];
  for (const changes of line.plies.slice(0, ply)) {
    for (let i = 0; i < changes.length; i += 2) cells[changes[i]] = changes[i + 1];
  }
  const last = line.last[ply - 1];
  const thrown = game.blunder?.ply === ply;
  drawBoard(byId("board"), data.board, {
    cells,
    last,
    winning: ply === moves.length ? line.winning : [],
    mistake: thrown ? last : undefined,
    better: thrown ? game.blunder.cells : [],
  });
  byId("board").setAttribute("aria-label", `The board after move ${ply}`);
}

function showPly(wanted) {
  ply = Math.max(0, Math.min(wanted, moves.length));
  if (data.board.rows) showBoard();
  else byId("board").textContent = line.plies[ply - 1] ?? data.board.text;
  byId("status").textContent = statusText();
  byId("ply").value = ply;
  markCurrent(byId("moves"), ply - 1);
  for (const id of ["to-start", "back"]) byId(id).setAttribute("aria-disabled", ply === 0);
  for (const id of ["forward", "to-end"]) byId(id).setAttribute("aria-disabled", ply === moves.length);
}

function onKey(event) {
  const { top, bottom } = byId("games").getBoundingClientRect();
  const inView = top < innerHeight && bottom > 0;
  const wanted = { ArrowLeft: ply - 1, ArrowRight: ply + 1, Home: 0, End: moves.length }[event.key];
  if (wanted === undefined || !inView || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  showPly(wanted);
}

if (data?.games.length) {
  for (const [value, { agent, opponent }] of Object.entries(data.pairings)) {
    byId("pairing").append(element("option", { value }, `${agent} against ${opponent}`));
  }
  byId("pairing").onchange = (event) => showPairing(Number(event.target.value));
  for (const link of document.querySelectorAll("[data-pairing]")) {
    link.onclick = () => showPairing(Number(link.dataset.pairing));
  }
  byId("to-start").onclick = () => showPly(0);
  byId("back").onclick = () => showPly(ply - 1);
  byId("forward").onclick = () => showPly(ply + 1);
  byId("to-end").onclick = () => showPly(moves.length);
  byId("ply").oninput = (event) => showPly(Number(event.target.value));
  document.addEventListener("keydown", onKey);
  showPairing(data.opensWith);
}
