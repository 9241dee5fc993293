// Reads [name, formula, isDisplay] rows as JSON, and prints a line for each fault. The argument is node_modules.
const load = (path) => require(require("path").resolve(process.argv[2], path));
const katex = load("katex");
const { mathjax } = load("mathjax-full/js/mathjax.js");
const { TeX } = load("mathjax-full/js/input/tex.js");
const { STATE } = load("mathjax-full/js/core/MathItem.js");
load("mathjax-full/js/input/tex/AllPackages.js");
load("mathjax-full/js/handlers/html.js").RegisterHTMLHandler(load("mathjax-full/js/adaptors/liteAdaptor.js").liteAdaptor());

function mathJaxWith(packages) {
  const formatError = (_, error) => { throw error; };
  const page = mathjax.document("", { InputJax: new TeX({ packages, formatError }) });
  return (formula, display) => page.convert(formula, { display, end: STATE.CONVERT }).walkTree((node) => {
    // Without textmacros, a command inside \text is no error, but is printed letter by letter.
    if (node.kind === "mtext" && node.getText().includes("\\")) throw new Error(`prints ${node.getText()}`);
  });
}

// A label may hold any letter. KaTeX shows it, and only remarks that pdflatex would not.
const strict = (code) => (code === "unknownSymbol" ? "ignore" : "error");
console.warn = () => {};

const typesetters = {
  KaTeX: (formula, displayMode) => katex.renderToString(formula, { displayMode, strict }),
  MathJax: mathJaxWith(["base", "ams"]),
  "MathJax with textmacros": mathJaxWith(["base", "ams", "textmacros"]),
};
for (const [name, formula, display] of JSON.parse(require("fs").readFileSync(0, "utf8"))) {
  for (const [typesetter, typeset] of Object.entries(typesetters)) {
    try { typeset(formula, display); }
    catch (error) { console.log(`${name}: ${typesetter}: ${error.message.replaceAll("\n", " ")}`); }
  }
}
