use super::*;

fn view(html: &str, script: &str) -> ViewDescription {
    let (html, script) = (html.to_owned().into(), script.to_owned().into());
    ViewDescription { html, script, policy: "{}".into(), meta: None }
}

#[test]
fn what_no_host_can_load_is_named() {
    let cases = [
        (view("view.html", ""), "is not HTML"),
        (view("<SCRIPT defer SRC=view.js></SCRIPT>", ""), "loads `view.js`"),
        (view("<p>1 < 2</p><script data-src='a' src = '/app.js'></script>", ""), "loads `/app.js`"),
        (view("<link href=\"a.css\"\r\nrel=\"stylesheet\">", ""), "loads `a.css`"),
        (view("<p>", "\u{feff}import a from './a.js';"), "loads `./a.js`"),
        (view("<p>", "import'./webmcp.js';import{b as c}from\"../b.js\""), "loads `../b.js`"),
        (view("<p>", "import {\r\n  useState, // A hook.\r\n} from 'react';"), "loads `react`"),
        (ViewDescription { meta: Some("[]".into()), ..view("<p>", "") }, "not a JSON object"),
    ];
    for (view, expected) in cases {
        let messages = Vec::from_iter(problems(&view).into_iter().map(|it| it.message));
        assert!(
            matches!(&messages[..], [only] if only.contains(expected)),
            "{expected}: {messages:?}"
        );
    }
}

#[test]
fn what_only_looks_like_loading_passes() {
    let views = [
        view(
            "<script src=\"https://cdn.example.com/a.js\"></script><link rel=icon href=a.png>",
            "",
        ),
        view("<base href=\"https://cdn.example.com/\"><script src=\"a.js\"></script>", ""),
        view("<script type=importmap>{}</script>", "import a from 'a';"),
        view("<!-- <script src=a.js></script> --><pre>\nimport a from './a.js'</pre>", ""),
        view(
            "<p>",
            "// f(); import a from './a.js'\nf(\"import './b.js'\", import.meta, '<script src=c>')",
        ),
        view("<p>", "/* f();\nimport a from './a.js' */ import { A } from '../webmcp/webmcp.js'"),
        view("<p>", "const sample = `\nimport a from 'a'`;"),
        view("<p>数量<", "é<é</ééé"),
    ];
    for view in views {
        assert_eq!(problems(&view), [], "{view:?}");
    }
}

#[test]
fn each_form_of_import_becomes_a_declaration() {
    let cases = [
        ("import { A, B as b } from 'x'", "const { A, B : b } = m"),
        ("import{A as e}from\"x\"", "const {A : e} = m"),
        ("import * as all from 'x'", "const all = m"),
        ("import*as all from'x'", "const all = m"),
        ("/** A. */ import {\n  A, // It's as 'B'.\n} from 'x'", "const { A, } = m"),
        ("import 'x'", ""),
        ("f(`${a}//${b}`);import{A}from'x'", "const {A} = m"),
    ];
    for (code, expected) in cases {
        let taken = Vec::from_iter(script::imports(code).map(|it| (it.from, it.taking("m"))));
        assert_eq!(taken, [("x", expected.to_owned())], "{code}");
    }
}
