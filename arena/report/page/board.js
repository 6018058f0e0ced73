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

// The players' pieces differ in form as well as in colour.
function piece(style, player) {
  const colour = `player${player}`;
  if (style === "marks") {
    const cross = shape("path", { d: "M.27 .27L.73 .73M.73 .27L.27 .73", class: `mark ${colour}` });
    return [player === 1 ? cross : circle(0.26, `mark ${colour}`)];
  }
  const disc = circle(0.4, `piece ${colour}`);
  if (style === "tokens") return [disc, caption(0.5, 0.5, player, "number")];
  return player === 1 ? [disc] : [disc, circle(0.25, "inlay")];
}

function cellShapes(board, index, { cells, last, winning, mistake, better }) {
  const content = cells[index];
  const discs = board.pieces === "discs";
  const won = winning.includes(index);
  const shade = won ? "winning" : index === last ? "last" : "";
  const shapes = discs ? [circle(0.4, "hole")] : [square(0, `square ${shade}`)];
  if (content === BLOCKED) shapes.push(square(0.06, "blocked"));
  else if (content) shapes.push(...piece(board.pieces, content));
  else if (!board.columnLabels.length) shapes.push(caption(0.5, 0.5, board.moves[index], "hint"));
  if (discs && won) shapes.push(circle(0.41, "won"));
  if (discs && index === last) shapes.push(circle(0.1, "latest"));
  if (index === mistake) shapes.push(square(0.05, "mistake"));
  if (better.includes(index)) {
    shapes.push(circle(0.38, "better"), shape("path", { d: "M.32 .52L.45 .65L.69 .37", class: "tick" }));
  }
  return shapes;
}

function drawBoard(svg, board, view) {
  const { rows, columns, block, rowLabels, columnLabels } = board;
  const left = rowLabels.length ? 0.5 : 0.1;
  const below = columnLabels.length ? 0.55 : 0.1;
  svg.setAttribute("viewBox", `${-left} -0.1 ${columns + left + 0.1} ${rows + below + 0.1}`);
  const frame = { x: -0.06, y: -0.06, width: columns + 0.12, height: rows + 0.12, rx: 0.2 };
  svg.replaceChildren(...(board.pieces === "discs" ? [shape("rect", { ...frame, class: "frame" })] : []));
  view.cells.forEach((content, index) => {
    const place = `translate(${index % columns} ${Math.floor(index / columns)})`;
    const cell = shape("g", { transform: place, "data-content": content });
    cell.append(...cellShapes(board, index, view));
    svg.append(cell);
  });
  const rule = (d) => svg.append(shape("path", { d, class: "rule" }));
  for (let x = 0; block && x <= columns; x += block) rule(`M${x} 0V${rows}`);
  for (let y = 0; block && y <= rows; y += block) rule(`M0 ${y}H${columns}`);
  rowLabels.forEach((label, row) => svg.append(caption(-0.27, row + 0.5, label)));
  columnLabels.forEach((label, column) => svg.append(caption(column + 0.5, rows + 0.32, label)));
}
