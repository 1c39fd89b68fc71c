//! Takes orders, and hands them out in batches to whoever subscribes.

#[path = "../common/mod.rs"]
mod common;

fn main() -> common::Outcome<()> {
    let batch_size: usize = 10;
    let (mut count, mut waiting) = (0, Vec::new());
    common::serve(|path| match path {
        "/order" => {
            count += 1;
            waiting.push(count.to_string());
            Ok(format!("Your order is number {count}."))
        }
        "/topics/orders" => {
            Ok(Vec::from_iter(waiting.drain(..batch_size.min(waiting.len()))).join(" "))
        }
        _ => Err("there is no such path".into()),
    })
}
