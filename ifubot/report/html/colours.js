// Syntax colours and hanging indents, for the code that is unfolded.
// A hunk starts and ends anywhere, in a string or a comment too, so each line is coloured by itself.
const STRING = String.raw`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'`;

// Each group is named after its class in the style sheet.
function lexer(comment, directive, words) {
  const keyword = String.raw`${directive}[\w.]+|\b(?:${words.split(/\s+/).join("|")})\b`;
  const word = String.raw`\b(?:(?<n>\d[\w.]*)|(?<f>\w+)(?=\())`;
  return new RegExp(`(?<c>${comment})|(?<s>${STRING})|(?<k>${keyword})|${word}`, "g");
}

const python = lexer("#.*", "@", `False None True and as assert async await break class continue def del elif else
  except finally for from global if import in is lambda nonlocal not or pass raise return try while with yield`);
const braces = lexer(String.raw`//.*|/\*.*?(?:\*/|$)|(?<=^ {0,3})\*(?: .*|/|$)`, "# *", `alignas auto bool break case
  catch char class const constexpr continue decltype default delete do double else enum explicit extern false float for
  friend goto if inline int long namespace new noexcept nullptr operator override private protected public return short
  signed sizeof static static_assert static_cast struct switch template this throw true try typedef typename union
  unsigned using virtual void volatile while __global__ __device__ __host__`);
const script = lexer(String.raw`(?<!\S)#.*`, "\\$", `case do done elif else elseif endforeach endfunction endif endmacro
  esac export false fi for foreach function if in local macro return set then true while AND NOT OR ARG COPY ENV FROM RUN`);
const LEXERS = { python, braces, "c++": braces, "c++ fragment": braces, text: null };

// A line may hold marks, so a token is coloured piece by piece, in each text node that it reaches.
function colour(line, pattern) {
  const tokens = [...line.textContent.matchAll(pattern)];
  let offset = 0;
  for (const node of [...line.childNodes].map((child) => child.firstChild ?? child)) {
    const text = node.data;
    const pieces = [];
    let at = 0;
    for (const token of tokens) {
      const start = Math.max(token.index - offset, 0);
      const end = Math.min(token.index + token[0].length - offset, text.length);
      if (start >= end) continue;
      const className = Object.keys(token.groups).find((name) => token.groups[name]);
      const span = Object.assign(document.createElement("span"), { className, textContent: text.slice(start, end) });
      pieces.push(text.slice(at, start), span);
      at = end;
    }
    if (at) node.replaceWith(...pieces, text.slice(at));
    offset += text.length;
  }
}

function paint(scope) {
  for (const code of scope.querySelectorAll(".code:not(.painted)")) {
    if (code.closest("details:not([open])")) continue;
    code.classList.add("painted");
    const { language } = code.closest("[data-language]").dataset;
    const pattern = language in LEXERS ? LEXERS[language] : script;
    for (const line of code.querySelectorAll("div:not(.context, .gap)")) {
      line.style.setProperty("--indent", line.textContent.match(/^ */)[0].length);
      if (pattern) colour(line, pattern);
    }
  }
}

document.addEventListener("toggle", ({ target }) => paint(target), true);
paint(document);
