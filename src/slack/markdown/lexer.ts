import { Lexer, type MarkedToken, type Token, Tokenizer, type Tokens, type TokensList } from "marked";
import markedCjkFriendly from "marked-cjk-friendly";

const MAX_DEPTH = 12;
/** The inline lexer can take the square of the number of these in a paragraph. */
const MAX_MARKS = 1000;
const MAX_DEFINED_URL = 500;
const CJK_PUNCTUATION = /[、。〈-】〔-〛！（），：；？“”‘’…]/;
/** CommonMark finds no end to `**注意：**先`, since it expects a space after punctuation. Each gives false to defer. */
const cjk = markedCjkFriendly().tokenizer;

/** Playbooks wrap Markdown in tags such as `<rules>`, so only HTML that holds no Markdown is lexed as a block. */
class PlaybookTokenizer extends Tokenizer {
  override html(source: string): Tokens.HTML | undefined {
    return /^ {0,3}<(?:pre|script|style|textarea)[\s>]/i.test(source) ? super.html(source) : undefined;
  }

  override emStrong(...input: Parameters<Tokenizer["emStrong"]>): Tokens.Em | Tokens.Strong | undefined {
    const token = cjk?.emStrong?.apply(this, input);
    return token === false ? super.emStrong(...input) : token;
  }

  override del(...input: Parameters<Tokenizer["del"]>): Tokens.Del | undefined {
    const token = cjk?.del?.apply(this, input);
    return token === false ? super.del(...input) : token;
  }

  /** With no spaces to end it, a bare address would take in the rest of the sentence. */
  override url(source: string): Tokens.Link | undefined {
    const link = super.url(source);
    const end = link?.raw.search(CJK_PUNCTUATION) ?? -1;
    return end === -1 ? link : super.url(source.slice(0, end));
  }

  /** marked pads every row to the header's width, which for a very wide table costs seconds. */
  override table(source: string): Tokens.Table | undefined {
    const table = /^[^\n]*\n(?:[^\n|]*\|){60}/.test(source) ? undefined : super.table(source);
    // The rows are read from `raw` instead.
    return table && { ...table, rows: [] };
  }

  /** One definition can be used many thousands of times, so a long one stays text. */
  override def(source: string): Tokens.Def | undefined {
    const definition = super.def(source);
    return definition && definition.raw.length <= MAX_DEFINED_URL ? definition : undefined;
  }
}

/** Lexes blocks and inline text in separate steps. What is nested too deeply to show stays text. */
export class PlaybookLexer extends Lexer {
  #depth = 0;

  /** In a file an editor may have wrapped long lines. In a message each line break is meant. */
  readonly keepsLines: boolean;

  constructor(keepsLines = false) {
    super({ gfm: true, tokenizer: new PlaybookTokenizer() });
    this.keepsLines = keepsLines;
  }

  blocks(piece: string): MarkedToken[] {
    const tokens = known(this.blockTokens(piece));
    this.inlineQueue = [];
    return tokens;
  }

  /** Call once all blocks are lexed: a link's definition may come after its use. */
  inlineOf(text: string): MarkedToken[] {
    this.state.inRawBlock = false;
    this.state.inLink = false;
    const marks = text.replace(/[^*_~`[<\\]+/g, "").length;
    return known(marks > MAX_MARKS ? [literal(text)] : this.inlineTokens(text));
  }

  override blockTokens(source: string, tokens?: Token[], clipped?: boolean): Token[];
  override blockTokens(source: string, tokens?: TokensList, clipped?: boolean): TokensList;
  override blockTokens(source: string, tokens: Token[] = [], clipped?: boolean): Token[] {
    return this.#nested(source, tokens, () => super.blockTokens(source, tokens, clipped));
  }

  override inlineTokens(source: string, tokens: Token[] = []): Token[] {
    return this.#nested(source, tokens, () => super.inlineTokens(source, tokens));
  }

  #nested(source: string, tokens: Token[], lex: () => Token[]): Token[] {
    if (this.#depth >= MAX_DEPTH) {
      tokens.push(literal(source));
      return tokens;
    }
    this.#depth++;
    try {
      return lex();
    } finally {
      this.#depth--;
    }
  }
}

const literal = (text: string): Tokens.Tag => ({
  type: "html",
  raw: text,
  text,
  inLink: false,
  inRawBlock: false,
  block: false,
});

/** No extension adds a kind of token, so every token is one of marked's own. */
export const known = (tokens: Token[] = []): MarkedToken[] =>
  tokens.filter((token): token is MarkedToken => "raw" in token);
