// Draws any game's board from its description, in units of one cell.
const BLOCKED = 3;

function shape(tag, attributes, text = "") {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return node;
}

const circle = (r, kind) => shape("circle", { cx: 0.5, cy: 0.5, r, class: kind });
const square = (inset, kind) =>
  shape("rect", { x: inset, y: inset, width: 1 - 2 * inset, height: 1 - 2 * inset, class: kind });
const caption = (x, y, text, kind = "") => shape("text", { x, y, class: kind }, text);

// A white piece is the solid figurine in white, with the hollow one over it.
function chessman({ figurines }, letter) {
  const path = (which, kind) => shape("path", { d: figurines[which], class: kind, transform: "scale(.01)" });
  const solid = letter.toLowerCase();
  return letter === solid ? [path(solid, "black")] : [path(solid, "white"), path(letter, "black")];
}

function chessShapes(board, index, letter, isLast) {
  const shade = (index + Math.floor(index / board.columns)) % 2 ? "dark" : "light";
  return [square(0, `chess ${shade} ${isLast ? "last" : ""}`), ...(letter ? chessman(board, letter) : [])];
}

// The players' pieces differ in form as well as in colour.
function piece(style, player) {
  const colour = `player${player}`;
  if (style === "marks") {
    const cross = shape("path", { d: "M.27 .27L.73 .73M.73 .27L.27 .73", class: `mark ${colour}` });
    return [player === 1 ? cross : circle(0.26, `mark ${colour}`)];
  }
  const disc = circle(0.4, `piece ${colour}`);
  if (style === "tokens") return [disc, caption(0.5, 0.5, player, "number")];
  return player === 1 || style === "numbers" ? [disc] : [disc, circle(0.25, "inlay")];
}

// A number or a label. A store spreads over the gap in its column.
function labelShapes(board, index, label, owner, isLast) {
  const gaps = board.gaps.filter((gap) => (gap - index) % board.columns === 0);
  const top = Math.min(0, ...gaps.map((gap) => (gap - index) / board.columns));
  const height = 1 + gaps.length;
  const box = { x: 0.04, y: top + 0.04, width: 0.92, height: height - 0.08, rx: owner ? 0.42 : 0.06 };
  return [
    shape("rect", { ...box, class: `square owner${owner} ${isLast ? "chosen" : ""}` }),
    caption(0.5, top + height / 2, label, label === "0" ? "label nothing" : "label"),
  ];
}

function cellShapes(board, index, { cells, last, winning, mistake, better }) {
  const [content, label = "", owner = 0] = [cells[index]].flat();
  const discs = board.pieces === "discs";
  const won = winning.includes(index);
  const shade = won ? "winning" : index === last ? "last" : `owner${owner}`;
  let shapes = discs ? [circle(0.4, "hole")] : [square(0, `square ${shade}`)];
  if (board.figurines) shapes = chessShapes(board, index, content, index === last);
  else if (label) shapes = labelShapes(board, index, label, owner, index === last);
  else if (content === BLOCKED) shapes.push(square(0.06, "blocked"));
  else if (content) shapes.push(...piece(board.pieces, content));
  else if (!board.columnLabels.length) shapes.push(caption(0.5, 0.5, board.moves[index], "hint"));
  if (discs && won) shapes.push(circle(0.41, "won"));
  if (discs && !label && index === last) shapes.push(circle(0.1, "latest"));
  if (index === mistake) shapes.push(square(0.05, "mistake"));
  if (better.includes(index) && (label || board.figurines)) shapes.push(circle(0.38, "better clear"));
  else if (better.includes(index)) {
    shapes.push(circle(0.38, "better"), shape("path", { d: "M.32 .52L.45 .65L.69 .37", class: "tick" }));
  }
  return shapes;
}

function drawBoard(svg, board, view) {
  const { rows, columns, block, rowLabels, columnLabels, topLabels } = board;
  // Labels keep their size on the screen, however many cells there are.
  const scale = Math.max(1, rows / 9, columns / 9);
  const margin = (labels) => (labels.length ? 0.55 * scale : 0.1);
  const [left, above, below] = [rowLabels, topLabels, columnLabels].map(margin);
  svg.setAttribute("viewBox", `${-left} ${-above} ${columns + left + 0.1} ${rows + above + below}`);
  svg.style.setProperty("--scale", scale);
  const frame = { x: -0.06, y: -0.06, width: columns + 0.12, height: rows + 0.12, rx: 0.2 };
  svg.replaceChildren(...(board.pieces === "discs" ? [shape("rect", { ...frame, class: "frame" })] : []));
  view.cells.forEach((face, index) => {
    if (board.gaps.includes(index)) return;
    const place = `translate(${index % columns} ${Math.floor(index / columns)})`;
    const cell = shape("g", { transform: place, "data-content": [face].flat()[0] });
    cell.append(...cellShapes(board, index, view));
    svg.append(cell);
  });
  const rule = (d) => svg.append(shape("path", { d, class: "rule" }));
  for (let x = 0; block && x <= columns; x += block) rule(`M${x} 0V${rows}`);
  for (let y = 0; block && y <= rows; y += block) rule(`M0 ${y}H${columns}`);
  rowLabels.forEach((label, row) => svg.append(caption(-0.29 * scale, row + 0.5, label)));
  topLabels.forEach((label, column) => svg.append(caption(column + 0.5, -0.27 * scale, label)));
  columnLabels.forEach((label, column) => svg.append(caption(column + 0.5, rows + 0.32 * scale, label)));
}
