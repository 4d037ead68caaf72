//! Answers use inferred edges and say that they do. The gate never fails on one.

use crate::support::{Repo, assert_has};

const SHOP: &str = "--- pyproject.toml\n--- store.py\nclass Store:\n    def save(self, item):\n        return item\n\
    --- cart.py\ndef checkout(store):\n    store.save(1)\n\
    --- main.py\nfrom cart import checkout\nfrom store import Store\ndef run():\n    checkout(Store())\n\
    --- tests/test_run.py\nfrom main import run\ndef test_run():\n    run()\n";

#[test]
fn answers_follow_an_inferred_call_and_label_it() {
    let repo = Repo::new(SHOP);
    let card = repo.ask(&["card", "Store.save"]);
    assert_has(
        &card,
        &["0 resolved calls and 1 inferred, 0 unresolved", "cart.py:2 in checkout `store.save(1)` (inferred)"],
    );
    assert_has(
        &repo.ask(&["trail", "Store.save", "--direction", "in"]),
        &["`store.save(1)` (inferred)", "main.py:4 in run"],
    );
    assert_has(&repo.ask(&["impact", "Store.save"]), &["(inferred) checkout", "main.py"]);
    assert_has(&repo.ask(&["tests", "Store.save"]), &["tests/test_run.py"]);
    assert_has(&repo.ask(&["context", "save an item", "--probe", "callers:Store.save"]), &["1 inferred"]);
    let python = &repo.json(&["graph", "stats"])["languages"]["python"];
    assert_eq!([&python["resolved_calls"], &python["inferred_calls"], &python["unresolved_calls"]], [3, 1, 0]);
    assert!(!repo.ask(&["graph", "export"]).contains("inferred"));
    assert!(repo.ask(&["graph", "export", "--guessed"]).contains("inferred"));
}

#[test]
fn an_inferred_call_breaks_no_rule_and_fails_no_change() {
    let repo = Repo::new(SHOP);
    repo.write(
        ".ambit/rules.toml",
        "[[rule]]\nid = 'apart'\nforbid = { from = ['cart.py'], to = ['store.py'] }\nwhy = 'Kept apart.'\n",
    );
    repo.commit("Add a rule");
    assert_eq!(repo.run(&["rules", "check"]).code, 0);
    for (old, new) in [("(self, item)", "(self, item, key)"), ("def save", "def keep")] {
        repo.replace("store.py", old, new);
        assert_eq!(repo.run(&["validate", "--phase", "full", "--base", "HEAD"]).code, 0);
    }
}

#[test]
fn a_call_that_more_values_reach_than_are_kept_may_still_mean_another() {
    let classes: String = (0..8).map(|n| format!("class C{n}(Base): pass\ngo(C{n}())\n")).collect();
    let start =
        "class Base:\n    def hit(self): pass\nclass Other:\n    def hit(self): pass\ndef go(x):\n    x.hit()\n";
    let repo = Repo::new(&format!("--- a.py\n{start}{classes}def relay(y):\n    go(y)\nrelay(Other())\n"));
    assert_has(&repo.ask(&["card", "Base.hit"]), &["1 inferred, 0 unresolved"]);
    assert_has(&repo.ask(&["card", "Other.hit"]), &["0 resolved calls, 1 unresolved"]);
}

#[test]
fn a_second_name_or_a_moved_prototype_method_fails_no_change() {
    let repo = Repo::new(
        "--- .ambit/rules.toml\n[[rule]]\nid = 'layers'\nwhy = 'Use the service.'\nforbid = { from = ['web.py'], to = ['db.py'] }\n\
         --- db.py\ndef fetch(): pass\n--- service.py\nfrom db import fetch\nget_user = fetch\n--- web.py\nimport service\n\
         --- b.js\nfunction B() { this.k(); }\nB.prototype.k = function () {};\n",
    );
    repo.write("web.py", "import service\nservice.get_user()\n");
    for moved in [
        "function k() {}\nB.prototype.k = k;",
        "B.prototype.k = require('later')(1);",
        "Object.assign(B.prototype, require('more'));",
    ] {
        repo.write("b.js", format!("function B() {{ this.k(); }}\n{moved}\n"));
        assert_eq!(repo.run(&["validate", "--phase", "full", "--base", "HEAD"]).code, 0, "{moved}");
    }
}

#[test]
fn an_edit_resolves_again_only_the_files_whose_values_change() {
    let repo = Repo::new(SHOP);
    let resolved_after = |old: &str, new: &str| {
        repo.ask(&["index"]);
        repo.replace("main.py", old, new);
        let status = repo.ask(&["status"]);
        status.lines().find(|line| line.starts_with("built")).unwrap().split(", ").nth(1).unwrap().to_owned()
    };
    assert_eq!(resolved_after("checkout(Store())", "store = Store()\n    checkout(store)"), "1 resolved");
    assert_eq!(resolved_after("Store()", "None"), "2 resolved");
    assert_has(&repo.ask(&["card", "Store.save"]), &["0 resolved calls, 1 unresolved"]);
}
