//! An OpenID provider that can be told to issue bad tokens. A real one is met in `browser`.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD as BASE64, Engine};
use openidconnect::core::{CoreJwsSigningAlgorithm, CoreRsaPrivateSigningKey};
use openidconnect::{JsonWebKeyId, PrivateSigningKey};
use p256::ecdsa::signature::Signer;
use p256::ecdsa::{Signature, SigningKey};
use reqwest::{Method, Url};
use serde_json::{Value, json};
use tenet_http::testing::{Reply, Request, Server};
use tenet_record::Digest;

use super::{Answered, Served};
use crate::shop::Shop;

pub(super) enum Key {
    Curve(u8),
    Rsa(Box<CoreRsaPrivateSigningKey>),
    None,
}

#[derive(Default)]
struct Told {
    keys: Vec<Value>,
    /// By code, the challenge and the ID token.
    codes: HashMap<String, (String, String)>,
}

pub(super) struct Provider {
    pub(super) url: String,
    told: Arc<Mutex<Told>>,
}

/// A browser on its way back from the provider.
pub(super) struct Return {
    pub(super) cookie: String,
    pub(super) path: String,
}

impl Key {
    pub(super) fn rsa(shop: &Shop) -> Self {
        let pem = std::fs::read_to_string(crate::team::key_of_type(
            shop,
            "rsa",
            &["-t", "rsa", "-b", "2048", "-m", "PEM"],
        ));
        Self::Rsa(
            CoreRsaPrivateSigningKey::from_pem(
                &pem.unwrap(),
                Some(JsonWebKeyId::new("rsa".into())),
            )
            .unwrap()
            .into(),
        )
    }

    fn public(&self) -> Value {
        match self {
            Self::Curve(seed) => {
                let point = SigningKey::from_slice(&[*seed; 32])
                    .unwrap()
                    .verifying_key()
                    .to_sec1_point(false);
                let [x, y] = [1..33, 33..65].map(|part| BASE64.encode(&point.as_bytes()[part]));
                json!({ "kty": "EC", "crv": "P-256", "kid": seed.to_string(), "x": x, "y": y })
            }
            Self::Rsa(key) => json!(key.as_verification_key()),
            Self::None => json!({}),
        }
    }

    fn sign(&self, claims: &Value) -> String {
        let algorithm = match self {
            Self::Curve(_) => "ES256",
            Self::Rsa(_) => "RS256",
            Self::None => "none",
        };
        let head = json!({ "alg": algorithm, "kid": self.public()["kid"] });
        let signed = [&head, claims].map(|it| BASE64.encode(it.to_string())).join(".");
        let signature = match self {
            Self::Curve(seed) => Signer::<Signature>::sign(
                &SigningKey::from_slice(&[*seed; 32]).unwrap(),
                signed.as_bytes(),
            )
            .to_bytes()
            .to_vec(),
            Self::Rsa(key) => {
                key.sign(&CoreJwsSigningAlgorithm::RsaSsaPkcs1V15Sha256, signed.as_bytes()).unwrap()
            }
            Self::None => Vec::new(),
        };
        format!("{signed}.{}", BASE64.encode(signature))
    }
}

impl Provider {
    pub(super) fn start(key: &Key) -> Self {
        let told = Arc::new(Mutex::new(Told { keys: vec![key.public()], ..Told::default() }));
        let own = told.clone();
        let server = Server::start(move |request: &Request, _| {
            let (url, told) =
                (format!("http://{}", request.header("host").unwrap()), own.lock().unwrap());
            let form = HashMap::<String, String>::from_iter(
                form_urlencoded::parse(&request.body).into_owned(),
            );
            let (status, body) = match request.head.split(' ').nth(1).unwrap() {
                "/keys" => (200, json!({ "keys": told.keys })),
                "/userinfo" => (
                    200,
                    json!({ "sub": "9", "email": "carol@example.com", "email_verified": true }),
                ),
                "/token" => match told.codes.get(&form["code"]) {
                    Some((challenge, token))
                        if *challenge
                            == BASE64.encode(Digest::of(&form["code_verifier"]).bytes()) =>
                    {
                        (
                            200,
                            json!({ "access_token": "a", "token_type": "Bearer", "id_token": token }),
                        )
                    }
                    _ => (400, json!({ "error": "invalid_grant" })),
                },
                _ => (
                    200,
                    json!({
                        "issuer": url,
                        "authorization_endpoint": format!("{url}/authorize"),
                        "token_endpoint": format!("{url}/token"),
                        "userinfo_endpoint": format!("{url}/userinfo"),
                        "jwks_uri": format!("{url}/keys"),
                        "response_types_supported": ["code"],
                        "subject_types_supported": ["public"],
                        "id_token_signing_alg_values_supported": ["RS256", "ES256", "none"],
                    }),
                ),
            };
            Reply::Whole(status, "content-type: application/json\r\n", body.to_string().into())
        });
        Self { url: server.url, told }
    }

    pub(super) fn rotate(&self, key: &Key) {
        self.told.lock().unwrap().keys = vec![key.public()];
    }

    /// Begins a sign-in as subject `7`, whose ID token has `claims` in place of the right ones.
    pub(super) fn authorize(&self, server: &Served, key: &Key, claims: Value) -> Return {
        let begun = Answered::from(server.bare(Method::GET, "/login?next=/tasks"));
        let asked = HashMap::<String, String>::from_iter(
            Url::parse(begun.header("location")).unwrap().query_pairs().into_owned(),
        );
        assert_eq!((&*asked["response_type"], &*asked["code_challenge_method"]), ("code", "S256"));
        let now = jiff::Timestamp::now().as_second();
        let mut all = json!({
            "iss": self.url, "aud": "tenet", "sub": "7", "nonce": asked["nonce"], "iat": now, "exp": now + 60,
            "email": "bob@example.com", "email_verified": true,
        });
        all.as_object_mut().unwrap().extend(claims.as_object().unwrap().clone());
        let code = Digest::random().unwrap().to_string();
        self.told
            .lock()
            .unwrap()
            .codes
            .insert(code.clone(), (asked["code_challenge"].clone(), key.sign(&all)));
        Return {
            cookie: begun.cookie(),
            path: format!("/login/callback?code={code}&state={}", asked["state"]),
        }
    }
}

impl Return {
    pub(super) fn to(&self, server: &Served) -> Answered {
        server.bare(Method::GET, &self.path).header("cookie", &self.cookie).into()
    }
}
