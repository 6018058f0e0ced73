// Steps through one game.
const data = JSON.parse(byId("data").textContent);
let game, line, moves, faults, ply;

function players(of) {
  const { agent, opponent } = data.pairings[of.pairing];
  return of.agentFirst ? [agent, opponent] : [opponent, agent];
}

const faultsOf = (of) => (of.faults ?? []).map(([at, seat, kind, detail]) => ({ at, seat, kind, detail }));
const faultText = ({ seat, kind }) => `${players(game)[seat - 1]} ${data.faultWords[kind]}`;
const faultAt = (at) => faults.find((fault) => fault.at === at);
const moverOf = (at) => players(game)[line.movers[at - 1] - 1];
const paragraph = (className, ...children) => element("p", { className }, ...children);
const moveLink = (at) => button({ onclick: () => choosePly(at) }, `Move ${at}`);

function showGame(chosen, at = chosen.opening) {
  game = chosen;
  line = data.lines[game.line];
  moves = line.said ?? (line.plies.length ? line.moves.split(" ") : []);
  faults = faultsOf(game);
  byId("ply").max = moves.length;
  byId("game-id").textContent = [
    `Game ${game.id}.`,
    game.opening ? "The opening is in italics." : "",
    faults.some(({ at }) => at <= moves.length) ? "The referee's moves are in brackets." : "",
  ].join(" ");
  byId("players").replaceChildren(...players(game).map(playerKey));
  byId("moves").replaceChildren(...moves.map(moveButton));
  byId("remarks").replaceChildren(...onGrade(), ...onFaults());
  showPly(at);
}

function playerKey(name, seat) {
  const icon = shape("svg", { viewBox: "0 0 1 1", "aria-hidden": true });
  const { figurines, rows, pieces } = data.board;
  if (figurines) icon.append(square(0, "chess light"), ...chessman(data.board, "Kk"[seat]));
  else icon.append(...piece(rows ? pieces : "tokens", seat + 1));
  return element("span", {}, icon, name);
}

function moveButton(move, index) {
  const at = index + 1;
  let [kind, text] = ["", move];
  if (at <= game.opening) kind = "opening";
  else if (faultAt(at)) [kind, text] = ["referee", `(${move})`];
  else if (game.blunder?.ply === at) [kind, text] = ["blunder", `${move}??`];
  return button({ className: `${kind} by${line.movers[index]}`, onclick: () => choosePly(at) }, text);
}

function blunderText() {
  const { ply: at, played, better, before, after } = game.blunder;
  return `${moverOf(at)} played ${played}, turning a ${before} into a ${after}. Better: ${better.join(", ")}.`;
}

function* onGrade() {
  if (game.blunder) {
    yield paragraph("warning", moveLink(game.blunder.ply), ` threw the game away: ${blunderText()}`);
  } else if (game.blunder === null) {
    yield paragraph("note", "Graded: no move was found that threw this game away.");
  } else if (data.ungraded) {
    yield paragraph("note", data.ungraded);
  }
}

// Every fault has its line. A message is shown once, however often it came.
function* onFaults() {
  if (faults.length > 1) yield paragraph("note", `This game had ${faults.length} faults.`);
  const shown = new Set([null]);
  for (const fault of faults) {
    const ending = fault.at > moves.length ? "and forfeited" : "so the referee moved at random";
    const again = fault.detail !== null && shown.has(fault.detail) ? " The message is as above." : "";
    yield paragraph("note fault", moveLink(fault.at), `: ${faultText(fault)}, ${ending}.${again}`);
    if (!shown.has(fault.detail)) yield element("pre", {}, data.details[fault.detail]);
    shown.add(fault.detail);
  }
  if (faults.some(({ detail }) => detail === null)) yield paragraph("note", "Not every fault's message is kept here.");
}

function moveText() {
  const move = moves[ply - 1];
  if (game.blunder?.ply === ply) return blunderText();
  if (faultAt(ply)) return `${faultText(faultAt(ply))}, so the referee played ${move} at random.`;
  const mover = ply <= game.opening ? "the opening" : moverOf(ply);
  return move === "pass" ? `${mover} passed.` : `${mover} played ${move}${line.effects[ply] ?? ""}.`;
}

function resultText() {
  const [winner, loser] = game.result === "first" ? players(game) : players(game).reverse();
  const end = game.verdict ?? line.end;
  const how = end && `: ${end.split("{loser}").join(loser)}`;
  if (game.result === "draw") return `A draw${how}.`;
  if (game.ending === "normal") return `${winner} won${how}.`;
  return `Then ${loser} ${data.faultWords[game.ending]}, so ${winner} won by forfeit.`;
}

function showBoard() {
  const cells = [...(line.start ?? data.board.start)];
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

// While a key is held or the slider is dragged, each ply is shown only in passing.
function showPly(wanted, isPassing = false) {
  ply = Math.max(0, Math.min(wanted, moves.length));
  if (data.board.rows) showBoard();
  else byId("board").textContent = line.plies[ply - 1] ?? data.board.text;
  const status = ply ? `Move ${ply} of ${moves.length}: ${moveText()}` : "The start.";
  byId("status").textContent = ply < moves.length ? status : `${status} ${resultText()}`;
  byId("ply").value = ply;
  [...byId("moves").children].forEach((move, index) => move.setAttribute("aria-current", index === ply - 1));
  for (const id of ["to-start", "back"]) byId(id).setAttribute("aria-disabled", ply === 0);
  for (const id of ["forward", "to-end"]) byId(id).setAttribute("aria-disabled", ply === moves.length);
  if (!isPassing) byId("replay").dispatchEvent(new Event("shown"));
}

// On a phone, the board may be far from what was chosen.
const revealBoard = () => byId("replay").scrollIntoView({ block: "nearest" });

function choosePly(at) {
  showPly(at);
  revealBoard();
}

// The arrows work while the board is in view and nothing else needs them. Home and End scroll the
// page, unless the reader is at work in the replay.
function onKey(event) {
  const wanted = { ArrowLeft: ply - 1, ArrowRight: ply + 1, Home: 0, End: Infinity }[event.key];
  const { top, bottom } = byId("replay").getBoundingClientRect();
  const hasModifier = event.altKey || event.ctrlKey || event.metaKey || event.shiftKey;
  if (wanted === undefined || top >= innerHeight || bottom <= 0 || hasModifier) return;
  const isOurs = event.key.startsWith("Arrow") ? !event.target.closest(".scroll") : event.target.closest(".games");
  if (!isOurs || !game) return;
  event.preventDefault();
  showPly(wanted, event.repeat);
}

function drawDiagram(node, number) {
  const { text, mover, ...view } = data.blunders[number];
  if (text !== undefined) return void (node.textContent = text);
  drawBoard(node, data.board, { ...view, winning: [] });
  node.before(element("p", { className: "players" }, playerKey("is to move", mover - 1)));
}

document.querySelectorAll(".diagram").forEach(drawDiagram);

if (byId("replay")) {
  byId("to-start").onclick = () => showPly(0);
  byId("back").onclick = () => showPly(ply - 1);
  byId("forward").onclick = () => showPly(ply + 1);
  byId("to-end").onclick = () => showPly(moves.length);
  byId("ply").oninput = (event) => showPly(Number(event.target.value), true);
  byId("ply").onchange = () => showPly(ply);
  document.addEventListener("keyup", (event) => game && event.key.startsWith("Arrow") && showPly(ply));
  document.addEventListener("keydown", onKey);
}
