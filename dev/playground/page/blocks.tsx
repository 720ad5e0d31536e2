import type { Block, TextObject } from "../../loopback/block-schema.ts";
import { elementsOf } from "../../loopback/elements.ts";
import { read } from "../../loopback/text.ts";
import { Control } from "./control.tsx";
import { Rich, Text } from "./text.tsx";

type Props = { target: string; errors?: Record<string, string> };

export function Blocks({ blocks, ...props }: Props & { blocks: Block[] }) {
  return blocks.map((block) => (
    <div key={block.block_id} className={`block-${block.type}`}>
      <Content block={block} {...props} />
    </div>
  ));
}

const texts = (all: TextObject[]) => all.map((text) => <Text key={text.text} text={text} />);

function Content({ block, target, errors = {} }: Props & { block: Block }) {
  const controls = elementsOf(block).map((element) => (
    <Control key={element.action_id} target={target} block={block} element={element} />
  ));
  switch (block.type) {
    case "section":
      return (
        <>
          <div className="grow">
            <Text text={block.text} />
            {block.fields && <div className="fields">{texts(block.fields)}</div>}
          </div>
          {controls}
        </>
      );
    case "header":
      return <Text text={block.text} />;
    case "context":
      return texts(block.elements);
    case "divider":
      return <hr />;
    case "actions":
      return controls;
    case "input": {
      const error = Object.entries(errors).find(([id]) => id === block.block_id)?.[1];
      return (
        <>
          <b>{read(block.label)}</b> {block.optional && <span className="quiet">(optional)</span>}
          {controls}
          {error && <div role="alert">{error}</div>}
          <div className="quiet">{read(block.hint)}</div>
        </>
      );
    }
    default:
      return <Rich block={block} />;
  }
}
