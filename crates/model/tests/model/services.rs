use tenet_model::{Endpoint, Prompt};

use crate::{SHAPES, assert_has, endpoint, prompt};

#[test]
#[ignore = "needs `cargo xtask test-services`"]
fn services_llama_cpp_answers_in_both_shapes() {
    let url = std::env::var("TENET_TEST_LLAMA").expect("`cargo xtask test-services` sets it");
    let prompt = Prompt { system: String::new(), ..prompt("What is the capital of France?") };
    for shape in SHAPES {
        let endpoint = Endpoint { key: None, ..endpoint(shape, &url) };
        let reply = endpoint.call(&prompt, 200, &|| true).unwrap();
        assert_has(&reply.text, "Paris");
        let tokens = reply.tokens.unwrap();
        assert!(!reply.is_cut && tokens.input > 7 && tokens.output > 0, "{reply:?}");
        assert!(endpoint.call(&prompt, 2, &|| true).unwrap().is_cut);
    }
}
