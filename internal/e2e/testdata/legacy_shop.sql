-- A MySQL database with what pgloader converts: floats, zero dates, NULs, and local times.
set sql_mode = '';
create table product (
	id int unsigned primary key auto_increment, name varchar(80) not null, code char(8), note text,
	price decimal(10, 2) not null, weight float, rate double, discount float(5, 2),
	active tinyint(1) not null, size enum('S', 'M', 'L'), made year,
	released date default '0000-00-00',
	checked datetime not null default '0000-00-00 00:00:00');
create table sale (
	id bigint primary key auto_increment, product_id int unsigned not null, sold datetime not null default '0000-00-00 00:00:00',
	shipped date default '0000-00-00', amount float not null, foreign key (product_id) references product (id));
create table digit (d int primary key);
insert into digit values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9);
insert into product
select n, concat('Чайник №', n), concat('K', n), if(n % 5 = 0, concat('pasted', char(0), ' text'), nullif(repeat('x', n % 3), 'x')),
	n * 1.37, n * 1234.5678 / 7, sqrt(n) / 3, n / 41e0, n % 2, 1 + n % 3, 1990 + n % 30,
	if(n % 4 = 0, '0000-00-00', date '2020-01-01' + interval n day),
	if(n % 3 = 0, '0000-00-00 00:00:00', timestamp '2024-01-01 00:00:00' + interval n * 7 hour)
from (select 1 + a.d + 10 * b.d + 100 * c.d as n from digit a, digit b, digit c) numbers;
insert into sale
select id * 2 - d, id, if(id % 9 = 0, '0000-00-00 00:00:00', timestamp '2025-03-01 00:00:00' + interval id * 5 hour),
	if(id % 2 = 0, '0000-00-00', null), price / 3
from product, digit where d < 2;
drop table digit;
